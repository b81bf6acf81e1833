#include "window.h"

#include "movie.h"

#include "harness/kit/util.h"

#if WINDOW_AVAILABLE

#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// SDL is loaded only when a window is wanted. A program built on a login node then still starts
// on a compute node without it, and the suite's many runs do not pay for its dozens of libraries.
// clang-format off
#define SDL_FUNCTIONS(EACH) \
    EACH(CreateTexture) EACH(CreateWindowAndRenderer) EACH(DestroyRenderer) \
    EACH(Delay) EACH(DestroyWindow) EACH(GetCurrentVideoDriver) EACH(GetError) \
    EACH(GetTicks) EACH(Init) EACH(PollEvent) EACH(Quit) \
    EACH(RenderClear) EACH(RenderCopy) EACH(RenderPresent) \
    EACH(RenderSetLogicalSize) EACH(SetError) EACH(SetWindowTitle) \
    EACH(UpdateTexture)
// clang-format on

static struct {
#define DECLARE(name) __typeof__(SDL_##name) *(name);
    SDL_FUNCTIONS(DECLARE)
} sdl;

static void *find_function(const char *name)
{
    void *library = dlopen("libSDL2-2.0.so.0", RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        lab_die("a window needs SDL2 on this machine: %s", dlerror());
    return function;
}

static void load_sdl(void)
{
#define LOAD(name) sdl.name = find_function("SDL_" #name);
    SDL_FUNCTIONS(LOAD)
}

enum { OPENING_SIDE = 768, POLL_MS = 5 };

struct Window {
    SDL_Window *frame;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    bool paused;
    Uint32 shown_at_ms;
};

typedef enum { KEEP_WAITING, NEXT_FRAME, QUIT } Wish;

static void require(bool done)
{
    if (!done)
        lab_die("cannot open a window: %s; without a display, try -b 0:60 --format apng",
                sdl.GetError());
}

// With no display SDL falls back on drivers that show nothing, and the program would seem to hang.
static bool has_display(void)
{
    const char *driver = sdl.GetCurrentVideoDriver();
    if (strcmp(driver, "offscreen") != 0 && strcmp(driver, "dummy") != 0)
        return true;
    sdl.SetError("there is no display");
    return false;
}

Window *window_open(int width, int height)
{
    load_sdl();
    require(sdl.Init(SDL_INIT_VIDEO) == 0 && has_display());
    const int longer = SDL_max(width, height);
    Window *window = lab_alloc(1, sizeof *window);
    require(sdl.CreateWindowAndRenderer(SDL_max(width * OPENING_SIDE / longer, 1),
                                        SDL_max(height * OPENING_SIDE / longer, 1),
                                        SDL_WINDOW_RESIZABLE, &window->frame,
                                        &window->renderer) == 0);
    sdl.RenderSetLogicalSize(window->renderer, width, height);
    window->texture = sdl.CreateTexture(window->renderer, SDL_PIXELFORMAT_RGB24,
                                        SDL_TEXTUREACCESS_STREAMING, width, height);
    require(window->texture != NULL);
    return window;
}

static void repaint(const Window *window, const char *title)
{
    char full_title[256];
    snprintf(full_title, sizeof full_title, "%s%s", title, window->paused ? " (paused)" : "");
    sdl.SetWindowTitle(window->frame, full_title);
    sdl.RenderClear(window->renderer);
    sdl.RenderCopy(window->renderer, window->texture, NULL, NULL);
    sdl.RenderPresent(window->renderer);
}

static Wish handle_event(Window *window, const SDL_Event *event, const char *title)
{
    const SDL_Keycode key = event->type == SDL_KEYDOWN ? event->key.keysym.sym : SDLK_UNKNOWN;
    if (event->type == SDL_QUIT || key == SDLK_q || key == SDLK_ESCAPE)
        return QUIT;
    if (key == SDLK_RIGHT) {
        window->paused = true;
        return NEXT_FRAME;
    }
    if (key == SDLK_SPACE)
        window->paused = !window->paused;
    if (key == SDLK_SPACE || event->type == SDL_WINDOWEVENT)
        repaint(window, title);
    return KEEP_WAITING;
}

bool window_show(Window *window, const Picture *picture, const char *title)
{
    sdl.UpdateTexture(window->texture, NULL, picture->rgb, 3 * picture->width);
    repaint(window, title);

    // Not SDL_WaitEventTimeout: under X11 it wakes itself over a second connection, and a wake-up
    // that arrives after the window has closed ends the program with an error.
    Wish wish = KEEP_WAITING;
    while (wish == KEEP_WAITING) {
        SDL_Event event;
        if (sdl.PollEvent(&event))
            wish = handle_event(window, &event, title);
        else if (!window->paused &&
                 sdl.GetTicks() - window->shown_at_ms >= 1000 / MOVIE_FRAMES_PER_SECOND)
            wish = NEXT_FRAME;
        else
            sdl.Delay(POLL_MS);
    }
    window->shown_at_ms = sdl.GetTicks();
    return wish == NEXT_FRAME;
}

void window_close(Window *window)
{
    sdl.DestroyRenderer(window->renderer);
    sdl.DestroyWindow(window->frame);
    sdl.Quit();
    free(window);
}

#else

Window *window_open(int width, int height)
{
    lab_die("a window of %dx%d needs a build with SDL2", width, height);
}

bool window_show(Window *window, const Picture *picture, const char *title)
{
    (void)window;
    (void)picture;
    (void)title;
    return false;
}

void window_close(Window *window)
{
    (void)window;
}

#endif
