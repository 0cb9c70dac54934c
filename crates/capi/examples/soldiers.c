// Three soldiers, from a pack that `etho build behaviors/soldier.ron -o soldier.etho` wrote: `./soldiers soldier.etho`.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "etho.h"

static void check(EthoResult result) {
    if (result != ETHO_OK) {
        fprintf(stderr, "etho: %s\n", etho_last_error());
        exit(1);
    }
}

static void start(void *user, const EthoBatch *batch) {
    const EthoCall *attack = user;
    if (batch->call.id != attack->id) return; // The other actions keep running.
    uint64_t targets[ETHO_MAX_BATCH];
    check(etho_batch_arguments(batch, 0, ETHO_TYPE_ENTITY, targets));
    for (size_t row = 0; row < batch->count; row++) {
        printf("soldier %" PRIu32 " hits #%" PRIu64 "\n", batch->indices[row], targets[row]);
    }
    check(etho_batch_answer_all(batch, ETHO_SUCCESS));
}

int main(int argc, char **argv) {
    static uint8_t bytes[1 << 16];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) return fputs("give the path of a pack\n", stderr), 2;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    EthoPack pack;
    EthoCrowd crowd;
    check(etho_pack_load(bytes, size, &pack));
    check(etho_crowd_new(pack, 0, 0, &crowd));

    EthoBehavior soldier;
    EthoKey target, distance;
    EthoCall attack;
    const EthoType entity = ETHO_TYPE_ENTITY;
    check(etho_crowd_behavior(crowd, "soldier", &soldier));
    check(etho_crowd_key(crowd, "target", ETHO_TYPE_ENTITY, &target));
    check(etho_crowd_key(crowd, "target_distance", ETHO_TYPE_FLOAT, &distance));
    check(etho_crowd_action(crowd, "attack", &entity, 1, &attack));
    EthoGame game = {.user = &attack, .start = start};
    check(etho_crowd_set_game(crowd, &game));

    for (uint64_t number = 1; number <= 3; number++) {
        EthoSpawn spawn = {.entity = number};
        EthoValue enemy = {.kind = ETHO_TYPE_ENTITY, .data = {.entity = 99}};
        EthoAgent agent;
        check(etho_crowd_spawn(crowd, soldier, &spawn, &agent));
        check(etho_crowd_set(crowd, agent, target, &enemy));
    }
    float distances[3] = {6, 9, 12};
    for (uint64_t frame = 0; frame < 3; frame++) {
        check(etho_crowd_set_column(crowd, soldier, distance, 0, ETHO_TYPE_FLOAT, distances, 3));
        check(etho_crowd_tick(crowd, frame * 100000));
        for (int index = 0; index < 3; index++) distances[index] -= 3;
    }
    check(etho_crowd_free(crowd));
    check(etho_pack_free(pack));
    return 0;
}
