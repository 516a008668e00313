/* CUDA's bfloat16 and bfloat162, for a host compiler. As in the toolkit, half comes with them. */
#pragma once

#include <cuda_fp16.h>

ACTPREC_NARROW_TYPE(__nv_bfloat16, bfloat16, 7, 127, ACTPREC_BFLOAT16)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
