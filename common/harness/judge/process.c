#include "harness/judge/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int lab_must(int status, const char *what)
{
    if (status < 0)
        lab_die("cannot %s for a driver: %s", what, strerror(errno));
    return status;
}

// A judge's settings hold its secret, and Criterion's own begin with BXFI_.
static bool is_withheld(const char *setting)
{
    static const char *const prefixes[] = {"LAB_", "EMU_", "BXFI_"};
    bool withheld = false;
    for (int i = 0; i < LAB_COUNT(prefixes); i++)
        withheld |= strncmp(setting, prefixes[i], strlen(prefixes[i])) == 0;
    return withheld && strcmp(setting, "LAB_UNDER_TOOL=1") != 0 &&
           strstr(setting, "LAB_MULTIPROCESSORS=") != setting;
}

static char **environment_for(bool emulated)
{
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **environment = (char **)lab_alloc(count + 2, sizeof *environment);
    environment[kept++] = emulated ? "LAB_DEVICE=emu" : "LAB_DEVICE=gpu";
    for (size_t i = 0; i < count; i++)
        if (!is_withheld(environ[i]))
            environment[kept++] = environ[i];
    return environment;
}

// `files` become its descriptors from 1 on.
static pid_t spawn(const char *program, bool emulated, const int files[LAB_LAST_FD])
{
    // Copies above the channels' numbers, so that placing one cannot overwrite another.
    int copies[LAB_LAST_FD];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int i = 0; i < LAB_LAST_FD; i++) {
        copies[i] = lab_must(fcntl(files[i], F_DUPFD_CLOEXEC, LAB_LAST_FD + 1), "copy a channel");
        posix_spawn_file_actions_adddup2(&actions, copies[i], i + 1);
    }
#if __GLIBC_PREREQ(2, 34)
    posix_spawn_file_actions_addclosefrom_np(&actions, LAB_LAST_FD + 1);
#endif
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    const char *launcher = getenv("LAB_LAUNCHER");
    char *script = lab_format("exec %s \"$0\" --serve", launcher ? launcher : "");
    char *launched[] = {"/bin/sh", "-c", script, (char *)program, NULL};
    char *direct[] = {(char *)program, "--serve", NULL}, **argv = launcher ? launched : direct;
    char **environment = environment_for(emulated);
    pid_t pid;
    const int error = posix_spawn(&pid, argv[0], &actions, &attributes, argv, environment);
    if (error)
        lab_die("cannot start %s: %s", program, strerror(error));

    for (int i = 0; i < LAB_LAST_FD; i++)
        close(copies[i]);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free((void *)environment);
    free(script);
    return pid;
}

LabProcess lab_process_start(const char *program, bool emulated, LabInheritance inheritance)
{
    if (access(program, X_OK) != 0)
        lab_die("cannot run %s: %s", program, strerror(errno));

    // Sealed, or the process could shrink the file and crash the judge as it reads.
    const int arena_fd =
        lab_must(memfd_create("lab", MFD_CLOEXEC | MFD_ALLOW_SEALING), "make an arena");
    lab_must(ftruncate(arena_fd, (off_t)LAB_ARENA_BYTES), "size an arena");
    lab_must(fcntl(arena_fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL),
             "seal an arena");
    void *arena = mmap(NULL, LAB_ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, arena_fd, 0);
    lab_must(arena == MAP_FAILED ? -1 : 0, "map an arena");

    int sockets[2];
    lab_must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets), "make a socket");
    const int files[LAB_LAST_FD] = {inheritance.output, inheritance.output,   sockets[1],
                                    arena_fd,           inheritance.emulator, inheritance.last};
    const LabProcess process = {spawn(program, emulated, files), sockets[0], arena, 0};
    close(sockets[1]);
    close(arena_fd);
    return process;
}

bool lab_process_has_exited(const LabProcess *process)
{
    siginfo_t info = {0};
    return !process->pid ||
           waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid;
}

void lab_process_reap(LabProcess *process)
{
    if (!process->pid)
        return;
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, &process->status, 0);
    process->pid = 0;
}
