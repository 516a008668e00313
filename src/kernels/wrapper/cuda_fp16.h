/* CUDA's half and half2, for a host compiler. */
#pragma once

#include <actprec_narrow.hpp>

ACTPREC_NARROW_TYPE(__half, half, 10, 15, ACTPREC_HALF)
typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
