// A host of the benchmark, as crates/bench/src/crowds/hosts.rs describes: the combat tree in batches, and hand-written.

#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "support.h"

enum { FRAMES = 16 };

static struct Frame {
    const float *health, *distance;
    const uint8_t *has_target, *can_attack;
} frames[FRAMES];

static size_t agents;
static EthoCrowd crowd;
static EthoBehavior combat;
static EthoKey keys[4];
static EthoCall actions[4];
static char *chosen;

static void act(void *user, const EthoBatch *batch) {
    char *restrict out = user;
    int action = 0;
    while (actions[action].id != batch->call.id) action++;
    const uint32_t *indices = batch->indices;
    for (size_t row = 0, count = batch->count; row < count; row++) out[indices[row]] = (char)('0' + action);
    if (action == 1) etho_batch_answer_all(batch, ETHO_SUCCESS);
}

static void with_etho(uint64_t tick) {
    struct Frame frame = frames[tick % FRAMES];
    etho_crowd_set_column(crowd, combat, keys[0], 0, ETHO_TYPE_FLOAT, frame.health, agents);
    etho_crowd_set_column(crowd, combat, keys[1], 0, ETHO_TYPE_FLOAT, frame.distance, agents);
    etho_crowd_set_column(crowd, combat, keys[2], 0, ETHO_TYPE_BOOL, frame.has_target, agents);
    etho_crowd_set_column(crowd, combat, keys[3], 0, ETHO_TYPE_BOOL, frame.can_attack, agents);
    etho_crowd_tick(crowd, tick * 1000000 / 60);
}

static void by_hand(uint64_t tick) {
    struct Frame frame = frames[tick % FRAMES];
    char *restrict out = chosen;
    for (size_t i = 0, count = agents; i < count; i++) {
        if (frame.health[i] < 20) out[i] = '0';
        else if (frame.has_target[i] && frame.distance[i] < 5 && frame.can_attack[i]) out[i] = '1';
        else if (frame.has_target[i]) out[i] = '2';
        else out[i] = '3';
    }
}

static int64_t nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    size_t size;
    const uint8_t *bytes = read_file(argv[2], &size);
    agents = size / FRAMES / 10;
    for (int f = 0; f < FRAMES; f++, bytes += 10 * agents) {
        const float *numbers = (const void *)bytes;
        frames[f] = (struct Frame){numbers, numbers + agents, bytes + 8 * agents, bytes + 9 * agents};
    }
    REQUIRE(chosen = calloc(agents + 1, 1));

    OK(etho_crowd_new(load_pack(argv[1]), 0, 0, &crowd));
    OK(etho_crowd_behavior(crowd, "combat", &combat));
    const char *names[][4] = {{"health", "distance", "has_target", "can_attack"}, {"flee", "attack", "chase", "patrol"}};
    for (int n = 0; n < 4; n++) {
        keys[n] = key_of(crowd, names[0][n], n < 2 ? ETHO_TYPE_FLOAT : ETHO_TYPE_BOOL);
        actions[n] = action_of(crowd, names[1][n], 0);
    }
    OK(etho_crowd_set_game(crowd, &(EthoGame){.user = chosen, .start = act, .update = act}));
    for (size_t i = 0; i < agents; i++) OK(etho_crowd_spawn(crowd, combat, &(EthoSpawn){0}, &(EthoAgent){0}));

    void (*volatile sides[2])(uint64_t) = {with_etho, by_hand};
    uint64_t ticks[2] = {0, 0};
    char name[16];
    unsigned count;
    puts("etho hand");
    while (fflush(stdout) == 0 && scanf("%15s %u", name, &count) == 2) {
        int side = strcmp(name, "hand") == 0;
        memset(chosen, '9', agents);
        int64_t began = nanoseconds();
        while (count-- > 0) sides[side](ticks[side]++);
        printf("%" PRId64 " %s\n", nanoseconds() - began, chosen);
    }
    return 0;
}
