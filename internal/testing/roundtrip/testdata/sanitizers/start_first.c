/* Starts a sanitizer before the constructor of any other library, which might call one of hdf5lab's instrumented hooks.
 * A program that is built with a sanitizer does this by itself. It has to be linked with -z initfirst. */
__attribute__((weak)) void __asan_init(void), __tsan_init(void);

__attribute__((constructor)) static void start_sanitizer(void) {
  if (__asan_init) __asan_init();
  if (__tsan_init) __tsan_init();
}
