#include "harness/kit/verdict.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A free slot, or else the last of the mildest findings.
static LabFinding *next_slot(LabVerdict *verdict)
{
    if (verdict->count < LAB_MAX_FINDINGS)
        return &verdict->findings[verdict->count++];
    LabFinding *mildest = verdict->findings;
    for (int i = 1; i < verdict->count; i++)
        if (verdict->findings[i].severity <= mildest->severity)
            mildest = &verdict->findings[i];
    return mildest;
}

LabFinding *lab_find(LabVerdict *verdict, const char *kind, const char *format, ...)
{
    LabFinding *finding = next_slot(verdict);
    *finding = (LabFinding){.severity = EMU_ERROR};
    snprintf(finding->kind, sizeof finding->kind, "%s", kind);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
    return finding;
}

static bool same_place(const LabPlace *a, const LabPlace *b)
{
    return a->line == b->line && strcmp(a->file, b->file) == 0;
}

bool lab_verdict_holds(const LabVerdict *verdict, const LabFinding *finding)
{
    for (int i = 0; i < verdict->count; i++) {
        const LabFinding *known = &verdict->findings[i];
        if (strcmp(known->kind, finding->kind) == 0 && known->severity == finding->severity &&
            same_place(&known->place, &finding->place) &&
            same_place(&known->other, &finding->other))
            return true;
    }
    return false;
}

void lab_verdict_add(LabVerdict *verdict, const LabFinding *finding)
{
    if (lab_verdict_holds(verdict, finding))
        return;
    const bool has_room = verdict->count < LAB_MAX_FINDINGS;
    LabFinding *slot = next_slot(verdict);
    if (has_room || slot->severity <= finding->severity)
        *slot = *finding;
}

LabFinding *lab_verdict_error(LabVerdict *verdict, const char *kind)
{
    for (int i = 0; i < verdict->count; i++) {
        LabFinding *finding = &verdict->findings[i];
        if (finding->severity == EMU_ERROR && (!kind || strcmp(finding->kind, kind) == 0))
            return finding;
    }
    return NULL;
}

LabPlace lab_place(const char *file, int line)
{
    LabPlace place = {.line = line};
    snprintf(place.file, sizeof place.file, "%s", file ? file : "");
    return place;
}

// From the current directory, if the file lies under it or in a neighbouring exercise.
static void print_path(const char *path, FILE *out)
{
    char base[PATH_MAX];
    const bool known = getcwd(base, sizeof base);
    for (int up = 0; known && up < 2 && base[0] && base[1]; up++) {
        const size_t length = strlen(base);
        if (strncmp(path, base, length) == 0 && path[length] == '/') {
            fprintf(out, "%s%s", up ? "../" : "", path + length + 1);
            return;
        }
        char *last = strrchr(base, '/');
        *(last ? last : base) = '\0';
    }
    fputs(path, out);
}

const char *lab_severity_name(EmuSeverity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

static void print_heading(const LabPlace *place, EmuSeverity severity, FILE *out)
{
    static const char *const colors[] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};
    const char *no_color = getenv("NO_COLOR");
    const bool color = isatty(fileno(out)) && !(no_color && *no_color);
    print_path(place->file, out);
    fprintf(out, ":%d: %s%s:%s ", place->line, color ? colors[severity] : "",
            lab_severity_name(severity), color ? "\033[0m" : "");
}

void lab_finding_print(const LabFinding *finding, FILE *out)
{
    fflush(stdout);
    print_heading(&finding->place, finding->severity, out);
    fprintf(out, "%s: %s\n", finding->kind, finding->message);
    if (finding->other.file[0]) {
        print_heading(&finding->other, EMU_NOTE, out);
        fprintf(out, "%s\n", finding->other_message);
    }
    for (const char *line = finding->detail; *line;) {
        const int length = (int)strcspn(line, "\n");
        fprintf(out, "    %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    if (finding->fix[0])
        fprintf(out, "    hint: %s\n", finding->fix);
    if (finding->replay[0])
        fprintf(out, "    replay: %s\n", finding->replay);
}

void (*lab_on_point)(const void *cell);

void lab_point_at(const void *cell)
{
    if (lab_on_point)
        lab_on_point(cell);
}
