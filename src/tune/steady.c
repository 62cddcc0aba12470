#include "tune/steady.h"

/* What a nursery is expected to cost, as measured in a virtual machine, which is where noise is. */
#define FIRST_TOUCH_NS_PER_BYTE 1.0
#define CACHED_BYTES 4e6
#define UNCACHED_DOUBLINGS 3 /* of that size, over which the program slows down */
#define UNCACHED_SLOWDOWN 0.15

/* Differences of logarithms. */
#define REAL_SPREAD 0.06  /* by which settings miss that expectation */
#define ASSUMED_NOISE 0.1 /* until some setting has run twice */
#define MOST_CORRECTION 0.35

static double figure(const struct evs_measurement *run, enum evs_key_figure key)
{
    double value = 0;

    return evs_value_number(run->figures[key], &value) ? value : 0;
}

static double outside_gc_ns(const struct evs_measurement *run)
{
    return fmax(figure(run, EVS_KEY_ELAPSED) - figure(run, EVS_KEY_GC_TIME) -
                    figure(run, EVS_KEY_SYNC_TIME),
                1);
}

/* Worked out, since under -H the runtime sizes it. The exit collects once more. */
static double nursery_bytes(const struct evs_measurement *run)
{
    return fmin(figure(run, EVS_KEY_ALLOCATED) / fmax(figure(run, EVS_KEY_COLLECTIONS) - 1, 1),
                figure(run, EVS_KEY_MAX_SIZE));
}

static double first_touch_ns(const struct evs_measurement *run)
{
    return FIRST_TOUCH_NS_PER_BYTE * nursery_bytes(run);
}

static double cache_factor(const struct evs_measurement *run)
{
    double each = nursery_bytes(run) / fmax(figure(run, EVS_KEY_CAPS), 1);

    return 1 + UNCACHED_SLOWDOWN * fmin(log2(fmax(each / CACHED_BYTES, 1)) / UNCACHED_DOUBLINGS, 1);
}

/* What the runs of the search say, or later those of the confirmation. */
struct machine {
    double own_work_ns; /* typically, with some number of capabilities */
    double noise;       /* the variance of its logarithm */
};

static void note_runs(const struct evs_repeats *repeats, double caps, struct evs_repeated *own,
                      double *squares, double *freedom)
{
    double sum = 0;

    for (size_t i = 0; i < repeats->runs.count; i++) {
        const struct evs_measurement *run = &repeats->runs.items[i];
        double outside_ns = outside_gc_ns(run);
        sum += log(outside_ns);
        *squares += log(outside_ns) * log(outside_ns);
        if (figure(run, EVS_KEY_CAPS) == caps && own->count < EVS_MAX_REPEATS)
            own->values[own->count++] =
                fmax(outside_ns - first_touch_ns(run), outside_ns / 4) / cache_factor(run);
    }
    if (repeats->runs.count > 0) {
        *squares -= sum * sum / (double)repeats->runs.count;
        *freedom += (double)repeats->runs.count - 1;
    }
}

static struct machine machine_for(const struct evs_tuning *tuning,
                                  const struct evs_measurement *run)
{
    struct evs_repeated own = {.count = 0};
    double freedom = 0.5, squares = freedom * ASSUMED_NOISE * ASSUMED_NOISE;
    double caps = figure(run, EVS_KEY_CAPS);

    for (size_t i = 0; i < tuning->settings.count; i++) {
        const struct evs_setting *setting = tuning->settings.items[i];
        note_runs(tuning->is_confirming ? &setting->fresh : &setting->searched, caps, &own,
                  &squares, &freedom);
    }
    evs_repeated_sort(&own);
    return (struct machine){own.count > 0 ? evs_repeated_median(&own) : outside_gc_ns(run),
                            squares / freedom};
}

/* `trust` is how much of a difference in the program's own work is put down to the machine. */
static double at_usual_speed(const struct evs_measurement *run, struct machine machine,
                             double trust)
{
    double expected_ns = machine.own_work_ns * cache_factor(run) + first_touch_ns(run);
    double slowness = log(outside_gc_ns(run) / expected_ns);

    return figure(run, EVS_KEY_ELAPSED) *
           exp(-trust * fmax(fmin(slowness, MOST_CORRECTION), -MOST_CORRECTION));
}

double evs_steady_time(const struct evs_tuning *tuning, const struct evs_setting *setting)
{
    const struct evs_repeats *repeats = evs_runs_of(setting);
    double count = (double)repeats->runs.count, sum = 0;

    if (count == 0)
        return NAN;
    struct machine machine = machine_for(tuning, repeats->runs.items);
    double trust = machine.noise / (machine.noise + count * REAL_SPREAD * REAL_SPREAD);
    for (size_t i = 0; i < repeats->runs.count; i++)
        sum += log(at_usual_speed(&repeats->runs.items[i], machine, trust));
    return exp(sum / count);
}

static double chance_of_gain(struct evs_repeated sides[2], double least_share)
{
    evs_repeated_sort(&sides[0]);
    evs_repeated_sort(&sides[1]);
    return evs_repeated_median(&sides[1]) < evs_repeated_median(&sides[0])
               ? evs_chance_of_noise(&sides[0], &sides[1], least_share)
               : 1;
}

double evs_steady_chance(const struct evs_tuning *tuning, const struct evs_setting *a,
                         const struct evs_setting *b, double least_share)
{
    const struct evs_repeats *sides[] = {evs_runs_of(a), evs_runs_of(b)};
    struct evs_repeated times[2], stretches[2]; /* by how much collections lengthen the work */

    if (sides[0]->runs.count == 0 || sides[1]->runs.count == 0 ||
        figure(sides[0]->runs.items, EVS_KEY_CAPS) != figure(sides[1]->runs.items, EVS_KEY_CAPS))
        return 1;
    struct machine machine = machine_for(tuning, sides[0]->runs.items);
    for (size_t side = 0; side < 2; side++) {
        times[side].count = stretches[side].count = sides[side]->runs.count;
        for (size_t i = 0; i < times[side].count; i++) {
            const struct evs_measurement *run = &sides[side]->runs.items[i];
            times[side].values[i] = at_usual_speed(run, machine, 1);
            stretches[side].values[i] = figure(run, EVS_KEY_ELAPSED) / outside_gc_ns(run);
        }
    }
    return fmax(chance_of_gain(times, least_share), chance_of_gain(stretches, least_share));
}
