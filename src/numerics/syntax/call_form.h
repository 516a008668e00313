/* In FILE:NAME, the NAME may be a call that says what each argument is. If it names `out`, its inputs are arrays, and
 * `out(g)` is an array that holds g and receives the result. */
#ifndef ACTPREC_NUMERICS_SYNTAX_CALL_FORM_H
#define ACTPREC_NUMERICS_SYNTAX_CALL_FORM_H

#define CALL_FORM_INPUTS "x u v g y"
#define CALL_FORM_WORDS CALL_FORM_INPUTS " out _ n"

#endif
