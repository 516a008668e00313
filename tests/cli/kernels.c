/* Kernels, sound and faulty, for test_kernels.py. As a program, it streams squared ReLU. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const float table[] = {1, 2};

float one(float x)
{
    return x <= 0 ? 0 : x * x;
}

void many(const float *x, float *y, size_t n)
{
    for (size_t i = 0; i < n; i++)
        y[i] = one(x[i]);
}

double relu_double(double x)
{
    return x <= 0 ? 0 : x;
}

double past_tie(double x)
{
    return x + 0x1p-8 + 0x1p-40;
}

unsigned short relu_bits(unsigned short bits)
{
    return bits & 0x8000 ? 0 : bits;
}

void many_relu_bits(const unsigned short *x, unsigned short *y, size_t n)
{
    for (size_t i = 0; i < n; i++)
        y[i] = relu_bits(x[i]);
}

float same(float x)
{
    return x;
}

void whole_vectors(const float *x, float *y, size_t n)
{
    many(x, y, n / 16 * 16);
}

void many_crash(const float *x, float *y, size_t n)
{
    if (x[0] == 2)
        abort();
    many(x, y, n);
}

/* It spoils its inputs. At 3 it gives the NaN that marks an unwritten result, so that it is called again. */
void spoils_inputs(float *x, float *y, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        y[i] = x[i] == 3 ? -nanf("0x3fffff") : one(x[i]);
        x[i] = 7;
    }
}

void spoils_and_crashes(float *x, float *y, size_t n)
{
    const float first = x[0];
    spoils_inputs(x, y, n);
    if (first == 2)
        abort();
}

float crash(float x)
{
    if (x > 3)
        abort();
    return x;
}

float quit(float x)
{
    if (x == -1.5F)
        exit(0);
    return x;
}

float hang(float x)
{
    if (x == 2.5F) {
        printf("hanging %d\n", (int)getpid());
        pause();
    }
    return x;
}

float slow(float x)
{
    usleep(100000);
    return one(x);
}

float chatter(float x)
{
    puts("called");
    return one(x);
}

float round_up(float x)
{
    fesetround(FE_UPWARD);
    return one(x);
}

/* Not the C library's. */
float cbrtf(float x)
{
    return one(x);
}

float through_own_cbrtf(float x)
{
    return cbrtf(x);
}

int main(void)
{
    for (float x; fread(&x, sizeof x, 1, stdin);)
        fwrite(&(float){one(x)}, sizeof x, 1, stdout);
    return 0;
}
