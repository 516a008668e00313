/* Units that no sample turns on. */
#ifndef ACTPREC_DEPTH_DEAD_UNITS_H
#define ACTPREC_DEPTH_DEAD_UNITS_H

/* The chance that bias + w.x <= 0 for all of `samples` standard normal vectors x, where w has `fan_in` normal
 * components of variance gain/fan_in. Good to about 1e-9 of itself. */
double dead_unit_share(double gain, double bias, double fan_in, double samples);

#endif
