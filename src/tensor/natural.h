/* The natural order of names, in which layer 2 comes before layer 10. */
#ifndef ACTPREC_TENSOR_NATURAL_H
#define ACTPREC_TENSOR_NATURAL_H

/* As strcmp, but runs of digits compare as numbers. */
int natural_compare(const char *a, const char *b);

#endif
