#include "kernels/socket.h"

#include <errno.h>
#include <sys/socket.h>

/* Adds what one call moved; false if no more will come. */
static bool count_moved(ssize_t moved, size_t *done)
{
    if (moved > 0)
        *done += (size_t)moved;
    return moved > 0 || (moved < 0 && errno == EINTR);
}

bool socket_send_all(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;)
        if (!count_moved(send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL), &done))
            return false;
    return true;
}

bool socket_receive_all(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;)
        if (!count_moved(recv(socket, (char *)bytes + done, size - done, 0), &done))
            return false;
    return true;
}
