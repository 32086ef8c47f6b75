// Linked into the sanitized programs. SystemC 2.3.4 tells AddressSanitizer when it switches to a
// thread's stack, but leaves it with the wrong stack afterwards, so that the next exception draws a
// false report. These replace the two calls.
extern "C" void __sanitizer_start_switch_fiber(void**, const void*, unsigned long) {}
extern "C" void __sanitizer_finish_switch_fiber(void*, const void**, unsigned long*) {}
