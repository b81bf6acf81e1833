// Criterion starts libgit2, in the runner and again in each test, only to show how two values
// differ. Starting it parses every certificate on the machine, which takes longer than a group of
// small cases does. These take the place of libgit2's functions, and put that off until a
// difference is to be shown.
//
// Merely loading libgit2 and the sixteen libraries that it needs is a third of such a group's time.
// So where set-up has bundled them, harness.mk links the program under libgit2's name, which the
// loader then takes as met, and gives the library's path as LAB_GIT_LIBRARY.
#include <dlfcn.h>
#include <stddef.h>

// All but the lengths are pointers, and are only passed on.
typedef int Diff(const void *old_text, size_t old_bytes, const char *old_name, const void *new_text,
                 size_t new_bytes, const char *new_name, const void *options, void *on_file,
                 void *on_binary, void *on_hunk, void *on_line, void *context);
typedef int Start(void);

Start git_libgit2_init, git_libgit2_shutdown;
Diff git_diff_buffers;

// Each returns the number of starts that are in force.
int git_libgit2_init(void)
{
    return 1;
}

int git_libgit2_shutdown(void)
{
    return 0;
}

int git_diff_buffers(const void *old_text, size_t old_bytes, const char *old_name,
                     const void *new_text, size_t new_bytes, const char *new_name,
                     const void *options, void *on_file, void *on_binary, void *on_hunk,
                     void *on_line, void *context)
{
#ifdef LAB_GIT_LIBRARY
    void *library = dlopen(LAB_GIT_LIBRARY, RTLD_LAZY);
    if (!library)
        return -1;
#else
    void *library = RTLD_NEXT;
#endif
    Start *start = (Start *)dlsym(library, "git_libgit2_init");
    Diff *diff = (Diff *)dlsym(library, "git_diff_buffers");
    if (!start || !diff || start() < 0)
        return -1;
    return diff(old_text, old_bytes, old_name, new_text, new_bytes, new_name, options, on_file,
                on_binary, on_hunk, on_line, context);
}
