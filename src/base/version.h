/* The release number, and the version of the JSON that results are written in. */
#ifndef ACTPREC_BASE_VERSION_H
#define ACTPREC_BASE_VERSION_H

#define ACTPREC_RELEASE "0.3.0"

enum { RESULTS_SCHEMA = 1 };

#endif
