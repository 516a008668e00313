/* Whole messages over a connected socket. Both wait as long as it takes, and fail if the other end has closed. */
#ifndef ACTPREC_KERNELS_SOCKET_H
#define ACTPREC_KERNELS_SOCKET_H

#include <stdbool.h>
#include <stddef.h>

bool socket_send_all(int socket, const void *bytes, size_t size);
bool socket_receive_all(int socket, void *bytes, size_t size);

#endif
