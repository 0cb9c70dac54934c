// The combat workload of docs/performance.md, through the batch interface and hand-written. Takes a pack of combat.ron.

#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "support.h"

enum { AGENTS = 10000, FRAMES = 16, ROUNDS = 21, LAPS = 20 };

static struct Frame {
    float health[AGENTS], distance[AGENTS];
    uint8_t has_target[AGENTS], can_attack[AGENTS];
} frames[FRAMES];

static EthoCrowd crowd;
static EthoBehavior combat;
static EthoKey keys[4];
static EthoCall actions[4];
static uint8_t chosen[2][AGENTS];
static uint64_t now;

static float unit(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (float)(state >> 40) / (1 << 24);
}

static void act(void *user, const EthoBatch *batch) {
    uint8_t *restrict out = user, action = 0;
    while (actions[action].id != batch->call.id) action++;
    const uint32_t *indices = batch->indices;
    for (size_t row = 0, count = batch->count; row < count; row++) out[indices[row]] = action;
    if (action == 1) etho_batch_answer_all(batch, ETHO_SUCCESS);
}

static void with_etho(const struct Frame *frame) {
    etho_crowd_set_column(crowd, combat, keys[0], 0, ETHO_TYPE_FLOAT, frame->health, AGENTS);
    etho_crowd_set_column(crowd, combat, keys[1], 0, ETHO_TYPE_FLOAT, frame->distance, AGENTS);
    etho_crowd_set_column(crowd, combat, keys[2], 0, ETHO_TYPE_BOOL, frame->has_target, AGENTS);
    etho_crowd_set_column(crowd, combat, keys[3], 0, ETHO_TYPE_BOOL, frame->can_attack, AGENTS);
    etho_crowd_tick(crowd, now += 16667);
}

static void by_hand(const struct Frame *frame) {
    for (int i = 0; i < AGENTS; i++) {
        if (frame->health[i] < 20) chosen[1][i] = 0;
        else if (frame->has_target[i] && frame->distance[i] < 5 && frame->can_attack[i]) chosen[1][i] = 1;
        else if (frame->has_target[i]) chosen[1][i] = 2;
        else chosen[1][i] = 3;
    }
}

static double seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    for (int f = 0; f < FRAMES; f++) {
        if (f > 0) frames[f] = frames[f - 1];
        for (int i = 0; i < AGENTS; i++) {
            if (f > 0 && unit() >= 0.1f) continue;
            frames[f].health[i] = 100 * unit(), frames[f].distance[i] = 15 * unit();
            frames[f].has_target[i] = unit() < 0.6f, frames[f].can_attack[i] = unit() < 0.5f;
        }
    }
    OK(etho_crowd_new(load_pack(argv[1]), 0, 0, &crowd));
    OK(etho_crowd_behavior(crowd, "combat", &combat));
    const char *names[][4] = {{"health", "distance", "has_target", "can_attack"}, {"flee", "attack", "chase", "patrol"}};
    for (int n = 0; n < 4; n++) {
        keys[n] = key_of(crowd, names[0][n], n < 2 ? ETHO_TYPE_FLOAT : ETHO_TYPE_BOOL);
        actions[n] = action_of(crowd, names[1][n], 0);
    }
    OK(etho_crowd_set_game(crowd, &(EthoGame){.user = chosen[0], .start = act, .update = act}));
    for (int i = 0; i < AGENTS; i++) OK(etho_crowd_spawn(crowd, combat, &(EthoSpawn){0}, &(EthoAgent){0}));

    void (*volatile sides[2])(const struct Frame *) = {with_etho, by_hand};
    for (int f = 0; f < FRAMES; f++) {
        sides[0](&frames[f]), sides[1](&frames[f]);
        REQUIRE(memcmp(chosen[0], chosen[1], AGENTS) == 0);
    }
    double times[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int side = 0; side < 2; side++) {
            double began = seconds();
            for (int tick = 0; tick < LAPS * FRAMES; tick++) sides[side](&frames[tick % FRAMES]);
            times[side][round] = (seconds() - began) * 1e9 / (LAPS * FRAMES * AGENTS);
        }
    }
    for (int side = 0; side < 2; side++) qsort(times[side], ROUNDS, sizeof(double), ascending);
    printf("C: etho %.2f, hand %.2f ns per agent and tick\n", times[0][ROUNDS / 2], times[1][ROUNDS / 2]);
    return 0;
}
