/* `replay`. A recorded position means nothing in another build, and may no longer be the one that
 * fails in this one, so a script passes only once every position of its stalls has been tried. */
#include "modules.h"
#include "search.h"

/* When one step wakes several threads, the scheduler picks their order. */
enum { TRIES_AS_GIVEN = 60 };

/* Tries every position of the first stall from step `first` on, and of the later ones with each. */
static bool sweep(struct search *search, const struct script *given, struct script *script,
                  int first, int depth)
{
    static struct trace traces[SCRIPT_MAX_STALLS];
    while (first < given->count && !given->steps[first].stall)
        first++;
    if (first == given->count)
        return search_try(search, script) != NULL;

    struct step *step = &script->steps[first];
    for (int half = STALL_EARLY; half <= (step->op == OP_WAIT ? STALL_WOKEN : STALL_EARLY);
         half++) {
        /* Without a recorded position, a half that the script names is meant. */
        const struct step *wish = &given->steps[first];
        if (!wish->position.hit && wish->stall != STALL_ANYWHERE && wish->stall != half)
            continue;
        step->stall = half;
        step->position = (struct position){0};
        const struct outcome *outcome = search_try(search, script);
        if (!outcome)
            return false;
        struct trace *trace = &traces[depth];
        *trace = outcome->trace;
        for (const struct sighting *s = trace->at; s < trace->at + trace->count; s++) {
            step->position = position_of(s->address, s->hit);
            if (step->position.hit && !sweep(search, given, script, first + 1, depth + 1))
                return false;
        }
    }
    step->stall = STALL_NONE;
    step->position = (struct position){0};
    /* This stall may be out of reach here, and a later one not. */
    return sweep(search, given, script, first + 1, depth + 1);
}

void search_replay(struct search *search, const struct script *given)
{
    static struct script script;
    bool same_build = true;
    script = *given;
    for (struct step *step = script.steps; step < script.steps + script.count; step++) {
        same_build &= !step->stall || (step->position.hit && position_address(&step->position));
        step->stall = STALL_NONE;
        step->position = (struct position){0};
    }
    /* Whether a free-running script fails is up to the scheduler, so it gets all the time. */
    for (int i = 0; same_build && (given->free_running || i < TRIES_AS_GIVEN); i++)
        if (!search_try(search, given))
            break;
    search->cut_short = !given->free_running && !sweep(search, given, &script, 0, 0);
}
