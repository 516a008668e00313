/* An array kernel that costs next to nothing, so that what is timed is the measuring. */
#include <stddef.h>

void sqrelu(const float *restrict in, float *restrict out, size_t n);

void sqrelu(const float *restrict in, float *restrict out, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = in[i] > 0 ? in[i] * in[i] : 0;
}
