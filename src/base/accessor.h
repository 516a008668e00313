/* Marks a function that only reads a record. Writers may call no other function of the layers that compute, which
 * `make lint` checks. */
#ifndef ACTPREC_BASE_ACCESSOR_H
#define ACTPREC_BASE_ACCESSOR_H

#define ACCESSOR

#endif
