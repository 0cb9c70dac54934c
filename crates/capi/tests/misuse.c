// Wrong handles and pointers are errors; and the polled interface, tags and single saves. Takes a pack of soldier.ron,
// and one that has beer.ron and the drill's squad.ron too.

#include "support.h"

static EthoPack pack;
static EthoCrowd crowd;
static EthoBehavior soldier;
static EthoAgent agent;

static void begin(uint32_t flags) {
    OK(etho_crowd_new(pack, 0, flags, &crowd));
    OK(etho_crowd_behavior(crowd, "soldier", &soldier));
    OK(etho_crowd_spawn(crowd, soldier, &(EthoSpawn){.entity = 5}, &agent));
}

static void handles(void) {
    begin(0);
    EthoKey health = key_of(crowd, "health", ETHO_TYPE_FLOAT), key;
    EthoCall patrol = action_of(crowd, "patrol", 0), call;
    EthoValue value = number(1);
    EthoPack other;
    REQUIRE(etho_pack_load((const uint8_t *)"ETHOPACK", 8, &other) == ETHO_ERROR_DAMAGED && strstr(etho_last_error(), "truncated"));
    REQUIRE(etho_pack_load(NULL, 8, &other) == ETHO_ERROR_ARGUMENT);
    REQUIRE(etho_crowd_tick((EthoCrowd){0}, 0) == ETHO_ERROR_HANDLE);
    REQUIRE(etho_crowd_tick((EthoCrowd){pack.id}, 0) == ETHO_ERROR_HANDLE);
    REQUIRE(etho_pack_free((EthoPack){crowd.id}) == ETHO_ERROR_HANDLE);
    REQUIRE(etho_crowd_set(crowd, agent, (EthoKey){patrol.id}, &value) == ETHO_ERROR_HANDLE);
    REQUIRE(etho_crowd_set(crowd, (EthoAgent){0}, health, &value) == ETHO_ERROR_HANDLE);
    REQUIRE(etho_crowd_join(crowd, agent, (EthoSquad){agent.id}) == ETHO_ERROR_HANDLE);
    REQUIRE(etho_crowd_set(crowd, agent, health, NULL) == ETHO_ERROR_ARGUMENT);
    REQUIRE(etho_crowd_set(crowd, agent, health, &(EthoValue){.kind = 99}) == ETHO_ERROR_ARGUMENT);
    REQUIRE(etho_crowd_set_column(crowd, soldier, health, 0, ETHO_TYPE_ENTITY, &value.data, 1) == ETHO_ERROR_TYPE);
    REQUIRE(etho_crowd_key(crowd, NULL, ETHO_TYPE_FLOAT, &key) == ETHO_ERROR_ARGUMENT);
    REQUIRE(etho_crowd_key(crowd, "\xff", ETHO_TYPE_FLOAT, &key) == ETHO_ERROR_ARGUMENT);
    REQUIRE(etho_crowd_action(crowd, "atack", NULL, 0, &call) == ETHO_ERROR_NAME && strstr(etho_last_error(), "`atack`"));
    REQUIRE(etho_crowd_action(crowd, "attack", NULL, 0, &call) == ETHO_ERROR_TYPE && strstr(etho_last_error(), "attack(entity)"));
    REQUIRE(etho_crowd_check_bindings(crowd) == ETHO_ERROR_UNBOUND && strstr(etho_last_error(), "`flee`"));
    OK(etho_crowd_despawn(crowd, agent));
    REQUIRE(etho_crowd_get(crowd, agent, health, &value) == ETHO_ERROR_HANDLE);
    OK(etho_crowd_free(crowd));
    REQUIRE(etho_crowd_free(crowd) == ETHO_ERROR_HANDLE && etho_crowd_tick(crowd, 0) == ETHO_ERROR_HANDLE);
}

static const EthoBatch *kept;
static uint64_t aborted_tag;

static void on_start(void *user, const EthoBatch *batch) {
    float numbers[1];
    uint64_t entities[1];
    EthoValue value = number(1);
    kept = batch;
    REQUIRE(etho_crowd_tick(crowd, 0) == ETHO_ERROR_BUSY);
    REQUIRE(etho_batch_answer(batch, 1, ETHO_SUCCESS) == ETHO_ERROR_ARGUMENT);
    REQUIRE(etho_batch_answer_all(batch, 3) == ETHO_ERROR_ARGUMENT);
    REQUIRE(etho_batch_answer_all(NULL, ETHO_SUCCESS) == ETHO_ERROR_HANDLE);
    REQUIRE(etho_batch_arguments(batch, 0, ETHO_TYPE_FLOAT, numbers) == ETHO_ERROR_TYPE);
    REQUIRE(etho_batch_set(batch, 0, *(EthoKey *)user, &value) == ETHO_ERROR_READ_ONLY);
    OK(etho_batch_get(batch, 0, *(EthoKey *)user, &value));
    OK(etho_batch_entities(batch, entities));
    REQUIRE(value.data.number == 100 && entities[0] == 5);
    OK(etho_batch_set_tag(batch, 0, 77));
}

static void on_abort(void *user, const EthoBatch *batch) {
    (void)user;
    OK(etho_batch_tags(batch, &aborted_tag));
    OK(etho_crowd_free(crowd)); // It lasts until the despawn returns.
}

static void callbacks(void) {
    begin(0);
    EthoKey health = key_of(crowd, "health", ETHO_TYPE_FLOAT);
    OK(etho_crowd_set_game(crowd, &(EthoGame){.user = &health, .start = on_start, .abort = on_abort}));
    OK(etho_crowd_tick(crowd, 0));
    REQUIRE(kept && etho_batch_answer_all(kept, ETHO_SUCCESS) == ETHO_ERROR_HANDLE);
    OK(etho_crowd_despawn(crowd, agent));
    REQUIRE(aborted_tag == 77 && etho_crowd_tick(crowd, 1) == ETHO_ERROR_HANDLE);
}

static uint64_t add_hundred(void *user, uint64_t entity) { return (void)user, entity + 100; }

static void polled(void) {
    begin(ETHO_POLLED);
    const EthoOrder *orders;
    size_t count;
    EthoStatus result;
    OK(etho_crowd_tick(crowd, 0));
    OK(etho_crowd_take_orders(crowd, &orders, &count));
    REQUIRE(count == 1 && orders[0].kind == ETHO_ORDER_START && orders[0].call.id == action_of(crowd, "patrol", 0).id);
    uint64_t patrol = orders[0].ticket;

    EthoValue enemy = entity(9);
    OK(etho_crowd_set(crowd, agent, key_of(crowd, "target", ETHO_TYPE_ENTITY), &enemy));
    OK(etho_crowd_tick(crowd, 1));
    OK(etho_crowd_take_orders(crowd, &orders, &count));
    REQUIRE(count == 2 && orders[0].kind == ETHO_ORDER_ABORT && orders[0].ticket == patrol);
    REQUIRE(orders[1].arg_count == 1 && orders[1].args[0].data.entity == 9);
    OK(etho_crowd_report(crowd, patrol, ETHO_FAILURE));
    OK(etho_crowd_tick(crowd, 2));
    OK(etho_crowd_result(crowd, agent, &result));
    REQUIRE(result == ETHO_RUNNING);

    EthoBytes save;
    EthoAgent twin;
    const EthoRunning *running;
    OK(etho_crowd_save_agent(crowd, agent, &save));
    OK(etho_crowd_load_agent(crowd, save.data, save.size, add_hundred, NULL, &twin));
    OK(etho_crowd_running(crowd, &running, &count));
    REQUIRE(count == 2 && running[1].entity == 105 && running[1].call.id == action_of(crowd, "attack", ETHO_TYPE_ENTITY).id);
    OK(etho_crowd_take_orders(crowd, &orders, &count));
    REQUIRE(count == 1 && orders[0].agent.id == twin.id && orders[0].ticket == running[1].tag);
    OK(etho_crowd_report(crowd, orders[0].ticket, ETHO_SUCCESS));
    OK(etho_crowd_tick(crowd, 3));
    OK(etho_crowd_result(crowd, twin, &result));
    REQUIRE(result == ETHO_SUCCESS);
    OK(etho_crowd_result(crowd, agent, &result));
    REQUIRE(result == ETHO_RUNNING);
    OK(etho_crowd_free(crowd));
}

static void a_reload_needs_what_is_offered(EthoPack larger) {
    begin(0);
    EthoType who = ETHO_TYPE_ENTITY, point = ETHO_TYPE_VEC3, count = ETHO_TYPE_INT;
    EthoBytes report;
    action_of(crowd, "attack", who), action_of(crowd, "chase", who), action_of(crowd, "flee", who), action_of(crowd, "patrol", 0);
    OK(etho_crowd_offer_action(crowd, "strike", &who, 1));
    OK(etho_crowd_offer_action(crowd, "go", &point, 1));
    OK(etho_crowd_offer_command(crowd, "shout", &count, 1));
    REQUIRE(etho_crowd_offer_query(crowd, "visible", &who, 1, 99) == ETHO_ERROR_ARGUMENT);
    REQUIRE(etho_crowd_reload(crowd, larger, &report) == ETHO_ERROR_UNBOUND && strstr(etho_last_error(), "`visible`"));
    OK(etho_crowd_offer_query(crowd, "visible", &who, 1, ETHO_TYPE_BOOL));
    OK(etho_crowd_reload(crowd, larger, &report));
    OK(etho_crowd_free(crowd));
}

static void a_load_keeps_squads_and_waiting_searches(EthoPack larger) {
    EthoBehavior beer;
    EthoSquad squad, found;
    EthoBytes save, report;
    const EthoAgent *members;
    size_t count;
    uint64_t before, after;
    OK(etho_crowd_new(larger, 0, 0, &crowd));
    OK(etho_crowd_behavior(crowd, "beer", &beer));
    OK(etho_crowd_spawn(crowd, beer, &(EthoSpawn){0}, &agent));
    OK(etho_crowd_squad_of(crowd, agent, &found));
    REQUIRE(etho_crowd_members(crowd, found, &members, &count) == ETHO_ERROR_HANDLE);
    OK(etho_crowd_new_squad(crowd, &squad));
    OK(etho_crowd_join(crowd, agent, squad));
    OK(etho_crowd_spread_planning(crowd, 1, 0));
    OK(etho_crowd_tick(crowd, 0));
    OK(etho_crowd_state_hash(crowd, &before));
    OK(etho_crowd_save(crowd, &save));
    OK(etho_crowd_load(crowd, save.data, save.size, NULL, NULL, &report));
    OK(etho_crowd_state_hash(crowd, &after));
    OK(etho_crowd_squad_of(crowd, agent, &found));
    OK(etho_crowd_members(crowd, found, &members, &count));
    REQUIRE(before == after && found.id == squad.id && count == 1 && members[0].id == agent.id);
    OK(etho_crowd_free(crowd));
}

static void count_first(void *user, EthoAgent who, const char *message) {
    REQUIRE(who.id == agent.id && strstr(message, "squad.ron:6:"));
    *(int *)user += etho_fault_is_first() ? 100 : 1;
}

// Without a callback one line goes to stderr, which the caller of this program checks.
static void faults(EthoPack larger, EthoFaultCallback callback) {
    EthoBehavior member;
    EthoKey foes;
    EthoTick tick;
    int heard = 0;
    EthoValue four[] = {entity(1), number(1), entity(2), number(2), entity(3), number(3), entity(4), number(4)};
    OK(etho_crowd_new(larger, 0, 0, &crowd));
    OK(etho_crowd_set_game(crowd, &(EthoGame){.user = &heard, .fault = callback}));
    OK(etho_crowd_behavior(crowd, "drill_squad", &member));
    OK(etho_crowd_list(crowd, "foes", (EthoType[]){ETHO_TYPE_ENTITY, ETHO_TYPE_FLOAT}, 2, &foes));
    OK(etho_crowd_spawn(crowd, member, &(EthoSpawn){0}, &agent));
    for (uint64_t now = 0; now < 3; now++) {
        OK(etho_crowd_set_list(crowd, agent, foes, four, 8));
        OK(etho_crowd_tick(crowd, now));
        OK(etho_crowd_last_tick(crowd, &tick));
        REQUIRE(tick.thinks == 1 && tick.put_off == 0 && tick.faults == 1);
    }
    REQUIRE(heard == (callback ? 102 : 0));
    OK(etho_crowd_free(crowd));
}

// The first tick at which a soldier in a polled crowd starts to attack, of those from `from` on, a quarter second apart.
static uint64_t next_attack(uint64_t from) {
    EthoCall attack = action_of(crowd, "attack", ETHO_TYPE_ENTITY);
    const EthoOrder *orders;
    size_t count;
    for (uint64_t now = from; now < from + 9000000; now += 250000) {
        OK(etho_crowd_tick(crowd, now));
        OK(etho_crowd_take_orders(crowd, &orders, &count));
        for (size_t nth = 0; nth < count; nth++) {
            if (orders[nth].kind != ETHO_ORDER_START || orders[nth].call.id != attack.id) continue;
            OK(etho_crowd_report(crowd, orders[nth].ticket, ETHO_SUCCESS));
            return now;
        }
    }
    return ETHO_NONE;
}

// The save is made as a cooldown of one second begins.
static void a_load_shifts_times(void) {
    const uint64_t hour = 3600000000;
    EthoValue foe = entity(9);
    EthoBytes save, report;
    begin(ETHO_POLLED);
    OK(etho_crowd_set(crowd, agent, key_of(crowd, "target", ETHO_TYPE_ENTITY), &foe));
    REQUIRE(next_attack(hour) == hour);
    OK(etho_crowd_tick(crowd, hour));
    OK(etho_crowd_save(crowd, &save));
    EthoCrowd saved = crowd;
    begin(ETHO_POLLED);
    OK(etho_crowd_load(crowd, save.data, save.size, NULL, NULL, &report));
    REQUIRE(next_attack(0) == 1000000);
    OK(etho_crowd_load_shifted(crowd, save.data, save.size, (int64_t)hour, NULL, NULL, &report));
    REQUIRE(next_attack(2 * hour) == 2 * hour + 1000000);
    OK(etho_crowd_save_agent(saved, agent, &save));
    OK(etho_crowd_despawn(crowd, agent));
    OK(etho_crowd_load_agent_shifted(crowd, save.data, save.size, 2 * (int64_t)hour, NULL, NULL, &agent));
    REQUIRE(next_attack(3 * hour) == 3 * hour + 1000000);
    OK(etho_crowd_free(crowd));
    OK(etho_crowd_free(saved));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    pack = load_pack(argv[1]);
    handles();
    callbacks();
    polled();
    EthoPack larger = load_pack(argv[2]);
    a_reload_needs_what_is_offered(larger);
    a_load_keeps_squads_and_waiting_searches(larger);
    faults(larger, count_first);
    faults(larger, NULL);
    a_load_shifts_times();
    OK(etho_pack_free(larger));
    OK(etho_pack_free(pack));
    puts("C: misuse is refused, and the polled interface works");
    return 0;
}
