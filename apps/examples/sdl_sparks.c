/* Draws Mote from plain C, with SDL2 and epoxy. Each mouse click emits a burst of sparks. */
#include <SDL.h>
#include <epoxy/gl.h>
#include <mote/mote.h>
#include <stdio.h>

static const char effect_text[] =
    "force = [{ type = 'drag', rate = 4 }]\n"
    "emitter = [{ name = 'sparks', capacity = 50_000, lifetime = 3, spread = 180, speed = [0, 1], size = 0.02,"
    "             color = '#ff3010', alpha = [[0.5, 1], [1, 0]] }]\n";
static const float identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

int main(void) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_Window* window = SDL_CreateWindow("Mote in SDL", 0, 0, 480, 480, SDL_WINDOW_OPENGL);
    SDL_GL_CreateContext(window);

    mote_context* context = mote_context_current();
    mote_effect* effect = mote_effect_parse(effect_text, NULL, NULL);
    mote_system* system = context != NULL && effect != NULL ? mote_system_create(effect, context, NULL) : NULL;
    const mote_scene scene = {.view = identity, .projection = identity};
    int failed = system == NULL;
    for (Uint64 last = SDL_GetTicks64(); !failed && !SDL_QuitRequested();) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (event.type == SDL_MOUSEBUTTONDOWN) {
                mote_burst burst = mote_default_burst();
                burst.count = 2000;
                burst.position[0] = event.button.x / 240.0 - 1;
                burst.position[1] = 1 - event.button.y / 240.0;
                failed |= mote_emit(system, "sparks", &burst) != MOTE_OK;
            }
        }
        const Uint64 now = SDL_GetTicks64();
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        failed |= mote_advance(system, (double)(now - last) / 1000) != MOTE_OK ||
                  mote_draw(context, &system, 1, &scene) != MOTE_OK;
        last = now;
        SDL_GL_SwapWindow(window);
    }
    if (failed) {
        fprintf(stderr, "%s\n", mote_last_error());
    }
    mote_system_destroy(system);
    mote_effect_destroy(effect);
    mote_context_destroy(context);
    SDL_Quit();
    return failed;
}
