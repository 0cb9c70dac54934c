// The drill of tests/hosts/README.md, through callbacks.

#include "support.h"

enum { AGENTS = 1000, SQUADS = 200, CODES = 9 };

static EthoCrowd crowd;
static EthoCall calls[CODES];
static EthoSquad squads[SQUADS];
static uint64_t t, digests[AGENTS];

static uint64_t draw(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t x = (a * 7919 + b * 104729 + c * 1299709 + 12345) % 65521;
    return (x * x + a + 3 * b) % 65521;
}

static uint64_t code_of(const EthoBatch *batch) {
    uint64_t code = 1;
    while (calls[code].id != batch->call.id) REQUIRE(++code < CODES);
    return code;
}

static void note(uint64_t kind, const EthoBatch *batch) {
    static const EthoType kinds[CODES] = {
        [1] = ETHO_TYPE_ENTITY, [2] = ETHO_TYPE_ENTITY, [6] = ETHO_TYPE_TEXT, [7] = ETHO_TYPE_VEC3, [8] = ETHO_TYPE_INT};
    static union {
        uint64_t entity[ETHO_MAX_BATCH];
        uint32_t word[ETHO_MAX_BATCH];
        float vector[ETHO_MAX_BATCH][3];
    } column;
    uint64_t code = code_of(batch);
    EthoType type = kind == 2 ? 0 : kinds[code];
    if (type) OK(etho_batch_arguments(batch, 0, type, &column));
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t argument = 0, *digest = &digests[batch->indices[row]];
        if (type == ETHO_TYPE_ENTITY) argument = column.entity[row] + 1;
        if (type == ETHO_TYPE_VEC3) argument = (uint64_t)(column.vector[row][0] + column.vector[row][2]);
        if (type == ETHO_TYPE_INT) argument = column.word[row];
        if (type == ETHO_TYPE_TEXT) {
            EthoBytes text;
            OK(etho_batch_text_of(batch, column.word[row], &text));
            argument = text.size;
        }
        *digest = (*digest * 31 + 1000 * kind + 100 * code + argument) % 1000003;
    }
}

static void on_start(void *user, const EthoBatch *batch) { (void)user, note(1, batch); }
static void on_abort(void *user, const EthoBatch *batch) { (void)user, note(2, batch); }
static void on_command(void *user, const EthoBatch *batch) { (void)user, note(3, batch); }

static void on_update(void *user, const EthoBatch *batch) {
    (void)user;
    EthoStatus answers[ETHO_MAX_BATCH];
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t drawn = draw(batch->indices[row], t, code_of(batch)) % 8;
        answers[row] = drawn == 0 ? ETHO_SUCCESS : drawn == 1 ? ETHO_FAILURE : ETHO_RUNNING;
    }
    if (t < 200 || t >= 250) OK(etho_batch_answer_each(batch, answers));
}

static void on_query(void *user, const EthoBatch *batch) {
    (void)user;
    uint64_t who[ETHO_MAX_BATCH];
    uint8_t visible[ETHO_MAX_BATCH];
    OK(etho_batch_arguments(batch, 0, ETHO_TYPE_ENTITY, who));
    for (size_t row = 0; row < batch->count; row++) visible[row] = (uint8_t)(draw(batch->indices[row], t, who[row]) % 16);
    OK(etho_batch_reply(batch, ETHO_TYPE_BOOL, visible));
}

static void set(EthoAgent agent, const char *name, EthoValue value) {
    OK(etho_crowd_set(crowd, agent, key_of(crowd, name, value.kind), &value));
}

#define D(c) draw(i, t, c)

static void feed_boss(EthoAgent agent, uint64_t i) {
    set(agent, "hp", number(D(10) % 101));
    set(agent, "player_distance", number(D(11) % 41));
    set(agent, "player", entity(D(12) % 4 == 0 ? ETHO_NONE : 5000 + i));
}

static void feed_squad(EthoAgent agent, uint64_t i) {
    const EthoType pair[] = {ETHO_TYPE_ENTITY, ETHO_TYPE_FLOAT};
    EthoValue mood = {.kind = ETHO_TYPE_ENUM}, values[6];
    EthoKey foes;
    EthoEvent hit;
    set(agent, "position", (EthoValue){ETHO_TYPE_VEC3, {.vector = {(float)(D(10) % 100), 0, (float)(D(11) % 100)}}});
    OK(etho_crowd_text(crowd, D(12) % 5 == 0 ? "angry" : "calm", &mood.data.text));
    set(agent, "mood", mood);
    for (uint64_t k = 0; k < 3; k++) values[2 * k] = entity(2000 + (i + k) % 7), values[2 * k + 1] = number(D(14 + k) % 51);
    OK(etho_crowd_list(crowd, "foes", pair, 2, &foes));
    OK(etho_crowd_set_list(crowd, agent, foes, values, 2 * (D(13) % 4)));
    if (D(20) % 8 == 0) {
        OK(etho_crowd_event(crowd, "hit", pair, 2, &hit));
        OK(etho_crowd_send(crowd, agent, hit, (EthoValue[]){entity(3000 + i), number(D(21) % 30)}, 2));
    }
    if (D(22) % 50 == 0) OK(etho_crowd_join(crowd, agent, squads[D(23) % SQUADS]));
    if (D(22) % 50 == 1) OK(etho_crowd_leave(crowd, agent));
}

static void print(void) {
    uint64_t sum = 0, hash;
    for (int i = 0; i < AGENTS; i++) sum += digests[i], digests[i] = 0;
    OK(etho_crowd_state_hash(crowd, &hash));
    printf("calls %" PRIu64 " hash %016" PRIx64 "\n", sum, hash);
}

static void bind(int is_boss) {
    calls[1] = action_of(crowd, is_boss ? "approach" : "strike", ETHO_TYPE_ENTITY);
    calls[2] = action_of(crowd, "throw", ETHO_TYPE_ENTITY);
    calls[3] = action_of(crowd, "slam", 0);
    calls[4] = action_of(crowd, "lift_rock", 0);
    calls[5] = action_of(crowd, "drink", 0);
    OK(etho_crowd_command(crowd, "play", (EthoType[]){ETHO_TYPE_TEXT}, 1, &calls[6]));
    calls[7] = action_of(crowd, "go", ETHO_TYPE_VEC3);
    OK(etho_crowd_command(crowd, "shout", (EthoType[]){ETHO_TYPE_INT}, 1, &calls[8]));
    OK(etho_crowd_set_game(crowd, &(EthoGame){NULL, on_start, on_update, on_abort, on_command, on_query, NULL}));
}

static void save_or_load(const char *path, int resumes) {
    EthoBytes bytes;
    if (resumes) {
        size_t size;
        uint8_t *save = read_file(path, &size);
        OK(etho_crowd_load(crowd, save, size, NULL, NULL, &bytes));
        free(save);
        return;
    }
    print();
    OK(etho_crowd_save(crowd, &bytes));
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 5);
    int is_boss = strcmp(argv[2], "boss") == 0, resumes = strcmp(argv[3], "resume") == 0;
    EthoPack pack = load_pack(argv[1]);
    EthoBehavior behavior;
    EthoAgent agents[AGENTS];
    OK(etho_crowd_new(pack, 7, 0, &crowd));
    OK(etho_crowd_behavior(crowd, is_boss ? "boss" : "drill_squad", &behavior));
    bind(is_boss);
    for (uint64_t i = 0; i < AGENTS; i++) {
        EthoValue is_bold = {ETHO_TYPE_BOOL, {.boolean = i % 3 == 0}};
        EthoParam bold = {key_of(crowd, "bold", ETHO_TYPE_BOOL), &is_bold, 1};
        OK(etho_crowd_spawn(crowd, behavior, &(EthoSpawn){.entity = i, .params = &bold, .param_count = !is_boss}, &agents[i]));
    }
    for (int i = 0; i < SQUADS && !is_boss; i++) OK(etho_crowd_new_squad(crowd, &squads[i]));
    for (int i = 0; i < AGENTS && !is_boss; i++) OK(etho_crowd_join(crowd, agents[i], squads[i % SQUADS]));

    for (t = resumes ? 400 : 0; t < 600; t++) {
        EthoBytes report;
        if (t == 200 || t == 250) OK(etho_crowd_set_budget(crowd, t == 200 ? 700 : ETHO_NONE));
        if (t == 300) OK(etho_crowd_reload(crowd, pack, &report));
        if (t == 400) save_or_load(argv[4], resumes);
        for (uint64_t i = 0; i < AGENTS; i++) {
            if ((i + t) % 10 == 0) (is_boss ? feed_boss : feed_squad)(agents[i], i);
        }
        OK(etho_crowd_tick(crowd, t * 50000));
    }
    print();
    OK(etho_crowd_free(crowd));
    OK(etho_pack_free(pack));
    return 0;
}
