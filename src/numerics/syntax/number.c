/* The exact values of numbers as they are typed. */
#include "numerics/syntax/token.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_hex(const struct token *number)
{
    return number->text[0] == '0' && (number->text[1] == 'x' || number->text[1] == 'X');
}

bool number_has_float_suffix(const struct token *number)
{
    return number->kind == TOKEN_NUMBER && number->length > strlen(number->text);
}

bool number_is_integer(const struct token *number)
{
    return !number_has_float_suffix(number) && !strpbrk(number->text, is_hex(number) ? ".pP" : ".eE");
}

bool number_value(const struct token *number, mpq_ptr value)
{
    const bool hex = is_hex(number);
    const char *next = number->text + (hex ? 2 : 0);
    char *const digits = allocate(number->length + 1, 1);
    long count = 0, after_point = 0;
    bool point = false;
    for (; *next == '.' || (hex ? isxdigit : isdigit)((unsigned char)*next); next++) {
        if (*next == '.') {
            point = true;
        } else {
            digits[count++] = *next;
            after_point += point;
        }
    }
    mpq_set_ui(value, 0, 1);
    mpz_set_str(mpq_numref(value), digits, hex ? 16 : 10);
    free(digits);
    if (mpq_sgn(value) == 0)
        return true;
    const long typed = *next ? strtol(next + 1, NULL, 10) : 0;
    const long reach = 4L * CONSTANT_EXPONENT_LIMIT;
    if (typed > reach || typed < -reach)
        return false;
    const long exponent = typed - (hex ? 4 : 1) * after_point;
    mpz_ui_pow_ui(mpq_denref(value), hex ? 2 : 10, (unsigned long)labs(exponent));
    if (exponent > 0) {
        mpz_mul(mpq_numref(value), mpq_numref(value), mpq_denref(value));
        mpz_set_ui(mpq_denref(value), 1);
    }
    mpq_canonicalize(value);
    return true;
}
