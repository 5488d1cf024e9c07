/* An extension that keeps its callers apart with a lock of its own, as a thread-safe HDF5 does. */
#include <hdf5.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

void take_turn(void) {
  pthread_mutex_lock(&turn);
  pthread_mutex_unlock(&turn);
}

void write_in_turn(void) {
  pthread_mutex_lock(&turn);
  usleep(2000); /* the other thread comes meanwhile */
  H5Fclose(H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  pthread_mutex_unlock(&turn);
}
