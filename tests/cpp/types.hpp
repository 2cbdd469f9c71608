// Every kind of member: how it is stored, and that it comes back.
#include "checks.hpp"

#include <deque>
#include <forward_list>
#include <list>
#include <queue>
#include <set>
#include <stack>
#include <unordered_map>

// Through a batch and back, and then through metadata and back. Both must give `original`.
template <class T> scn::snapshot saved(const T &original) {
    auto db = scn::database::create_in_memory();
    auto batch = db.batch();
    batch.set(1, original);
    batch.set_meta("copy", original);
    CHECK(batch.submit().wait());
    assert_ok(scn_db_check(db.handle(), nullptr, nullptr));
    scn::snapshot now = db.read();
    CHECK(now.get<T>(1).all() == original.all());
    CHECK(now.meta<T>("copy").value_or(T()).all() == original.all());
    return now;
}

// ---- Leaves ----

enum class Stage : int8_t { idle = -1, active = 5, done };
enum Flags : uint16_t { HIDDEN = 1, LOUD = 256 };
SCN_REFLECT_ENUM(Stage, idle, active, done)
template <> struct scn::adapter<Flags> : scn::as_number<Flags> {};

struct Leaves {
    bool alive = true;
    char letter = 0;
    short low = 0;
    long long gold = 0;
    uint64_t hash = 0;
    double time = 0;
    Stage stage{}; // which is no enumerator
    Flags flags{};
    char code[4] = "abc";
    std::string name = "nobody";

    auto all() const {
        return std::tuple(alive, letter, low, gold, hash, time, stage, flags, std::string(code),
                          name);
    }
};
SCN_REFLECT(Leaves, alive, letter, low, gold, hash, time, stage, flags, code, name)

static void numbers_enums_and_text(void **) {
    const auto now = saved(Leaves{false, '\xE9', -300, INT64_MIN, UINT64_MAX, 0.1, Stage::idle,
                                  Flags(HIDDEN | LOUD), "hi", std::string("Zoë\0x", 6)});
    assert_text(fields_of(now, "Leaves"),
                "alive: bool, letter: i8, low: i16, gold: i64, hash: u64, time: f64, stage: Stage, "
                "flags: u16, code: char[4], name: string");
    assert_text(literal(now, 1, "Leaves", "hash"), "18446744073709551615");
    assert_text(literal(now, 1, "Leaves", "stage"), "\"idle\"");
    assert_text(literal(now, 1, "Leaves", "flags"), "257");
}

static void initialisers_are_the_stored_defaults(void **) {
    auto txn = scn::database::create_in_memory().write();
    txn.define<Leaves, Npc>();
    txn.execute("add $who Leaves; add $who Npc { bag: [{id: \"axe\"}] }", txn.keyed(1));
    const auto leaves = txn.get<Leaves>(1);
    CHECK(leaves.alive && leaves.name == "nobody" && leaves.stage == Stage::idle);
    assert_string_equal(leaves.code, "abc");
    CHECK(txn.get<Npc>(1) == Npc{100, {{"axe", 1}}, {}, {}});
    REFUSED_IN(txn, SCN_OUT_OF_RANGE, "no member of Stage", txn.set(1, Leaves()));
}

// ---- Containers ----

struct Cell {
    int x = 0, y = 0;
};
SCN_REFLECT(Cell, x, y)
static bool operator<(Cell a, Cell b) { return std::tie(a.x, a.y) < std::tie(b.x, b.y); }
static bool operator==(Cell a, Cell b) { return a.x == b.x && a.y == b.y; }

struct Lists {
    std::vector<bool> seen{true};
    std::vector<uint8_t> picture;
    std::deque<std::byte> log;
    std::vector<std::vector<uint16_t>> grid;
    std::list<std::string> words;
    std::forward_list<int> chain;
    std::set<Stage> stages;
    std::queue<int> turns;
    std::stack<Item> undo;
    std::array<std::string, 2> hands;
    std::array<Cell, 2> corners;
    std::optional<Item> held = Item{"torch"};
    std::vector<std::optional<int>> gaps;

    auto all() const {
        return std::tie(seen, picture, log, grid, words, chain, stages, turns, undo, hands, corners,
                        held, gaps);
    }
};
SCN_REFLECT(Lists, seen, picture, log, grid, words, chain, stages, turns, undo, hands, corners,
            held, gaps)

static void lists_arrays_and_optionals(void **) {
    Lists full{{false, true},         {0, 255},  {std::byte{7}},
               {{1, 2}, {}, {65535}}, {"", "b"}, {3, 1, 2}};
    full.stages = {Stage::done, Stage::idle};
    full.turns = std::queue<int>({4, 5});
    full.undo = std::stack<Item>({{"old", 2}, {"new", 3}});
    full.hands = {"", "bow"};
    full.corners = {{{1, 2}, {3, 4}}};
    full.held.reset();
    full.gaps = {0, std::nullopt};
    const auto now = saved(full);
    assert_text(fields_of(now, "Lists"),
                "seen: bool[], picture: bytes, log: bytes, grid: u16[][], words: string[], chain: "
                "i32[], stages: Stage[], turns: i32[], undo: Item[], hands: string[2], corners: "
                "Cell[2], held: Item?, gaps: i32?[]");
    assert_text(literal(now, 1, "Lists", "grid"), "[[1, 2], [], [65535]]");
    assert_text(literal(now, 1, "Lists", "gaps"), "[0, null]");
    saved(Lists());
}

// Sizes of one, two and three bytes, for the string and for each part around it.
static void long_values(void **) {
    for (const size_t edge : {size_t{128}, size_t{16384}}) {
        for (size_t size = edge - 9; size <= edge; size++) {
            Lists lists;
            lists.undo.push({std::string(size, 'x'), 9});
            lists.picture.assign(size, 3);
            saved(lists);
        }
    }
}

struct Maps {
    std::unordered_map<std::string, Item> by_name;
    std::map<Stage, int> by_stage;
    std::map<Cell, std::string> tiles;
    std::multimap<int, int> links;
    std::pair<std::string, std::pair<int, float>> best;

    auto all() const { return std::tie(by_name, by_stage, tiles, links, best); }
};
SCN_REFLECT(Maps, by_name, by_stage, tiles, links, best)

static void maps_and_pairs(void **) {
    const auto now = saved(Maps{{{"z", {"axe", 2}}, {"", {}}, {"m", {}}},
                                {{Stage::done, 1}, {Stage::idle, 2}},
                                {{{1, -1}, "moss"}},
                                {{1, 3}, {1, 2}},
                                {"run", {4, 0.5F}}});
    assert_text(fields_of(now, "Maps"),
                "by_name: map<string, Item>, by_stage: map<Stage, i32>, "
                "tiles: Maps_tiles[], links: Maps_links[], best: Maps_best");
    assert_text(literal(now, 1, "Maps", "tiles"), "[{ first: { x: 1, y: -1 }, second: \"moss\" }]");
}

struct Mark {};
SCN_REFLECT(Mark)

struct Line {
    std::string text;
    std::vector<Line> replies;
    std::unique_ptr<Line> aside;
    std::vector<Mark> marks;
    short tint[2][3] = {};
};
SCN_REFLECT(Line, text, replies, aside, marks, tint)

static void trees_and_empty_structs(void **) {
    Line root{"hello", {}, std::make_unique<Line>(), {{}, {}}, {{1, 2, 3}, {4, 5, 6}}};
    root.replies.emplace_back().text = "bye";
    root.aside->text = "hm";
    auto txn = scn::database::create_in_memory().write();
    txn.set(1, root, Mark());
    assert_text(fields_of(txn, "Line"),
                "text: string, replies: Line[], aside: Line?, marks: Mark[], tint: i16[3][2]");
    const auto loaded = txn.get<Line>(1);
    CHECK(loaded.replies.at(0).text == "bye" && loaded.aside->text == "hm" && !loaded.aside->aside);
    CHECK(loaded.marks.size() == 2 && loaded.tint[1][0] == 4 && txn.has<Mark>(1));

    Line *last = &root;
    for (int depth = 0; depth < 500; depth++) last = (last->aside = std::make_unique<Line>()).get();
    REFUSED_IN(txn, SCN_LIMIT, "nests", txn.set(1, root));
    REFUSED_IN(txn, SCN_LIMIT, "nests", txn.set_meta("tree", root));
}

// ---- An engine's types ----

namespace engine {

struct alignas(16) Vector3 {
    float x, y, z;
};

struct Rotation {
    float w = 1, x = 0, y = 0, z = 0;
};

template <class T> class Array {
  public:
    void Add(T one) { items_.push_back(std::move(one)); }
    auto begin() const { return items_.begin(); }
    auto end() const { return items_.end(); }
    bool operator==(const Array &other) const { return items_ == other.items_; }

  private:
    std::vector<T> items_;
};

struct Row {
    std::string Key;
    int Value;
    bool operator==(const Row &other) const { return Key == other.Key && Value == other.Value; }
};

struct Table : Array<Row> {};

struct Body {
    std::chrono::seconds age{};
};

class Actor : public Body {
  public:
    Vector3 position{};
    Rotation rotation;
    Array<Item> bag;
    Table scores;

    void hide(int secret) { m_secret = secret; }
    auto all() const {
        return std::tie(position.z, rotation.w, rotation.x, bag, scores, age, m_secret);
    }

  private:
    int m_secret = 0;
    friend SCN_REFLECT(Actor, position, rotation, bag, scores, age,
                       (m_secret, scn::named("secret")))
};

} // namespace engine

template <> struct scn::adapter<engine::Vector3> : scn::as_vector<engine::Vector3, scn::vec3> {};
template <> struct scn::adapter<engine::Rotation> : scn::as_vector<engine::Rotation, scn::quat> {};

template <class T> struct scn::adapter<engine::Array<T>> {
    using element = T;
    static void add(engine::Array<T> &all, T one) { all.Add(std::move(one)); }
};

template <> struct scn::adapter<engine::Table> {
    using key = std::string;
    using element = int;
    static void add(engine::Table &all, key name, int value) { all.Add({std::move(name), value}); }
};

template <> struct scn::adapter<std::chrono::seconds> {
    using stored = int64_t;
    static stored save(std::chrono::seconds time) { return time.count(); }
    static std::chrono::seconds load(stored count) { return std::chrono::seconds(count); }
};

static void adapters_bases_and_private_members(void **) {
    engine::Actor actor;
    actor.position = {1, 2, 3};
    actor.rotation = {4, 5, 6, 7};
    actor.bag.Add({"axe", 2});
    actor.scores.Add({"darts", 180});
    actor.age = std::chrono::minutes(1);
    actor.hide(9);
    const auto now = saved(actor);
    assert_text(fields_of(now, "Actor"), "position: vec3, rotation: quat, bag: Item[], scores: "
                                         "map<string, i32>, age: i64, secret: i32");
    assert_text(literal(now, 1, "Actor", "rotation"), "[5.0, 6.0, 7.0, 4.0]");
}

// ---- Names ----

namespace effects {
struct Poison;
struct Regen;
template <class Effect> struct Timer { float left = 0; };
} // namespace effects
SCN_REFLECT(effects::Timer<effects::Poison>, left)
SCN_REFLECT(effects::Timer<effects::Regen>, left)

struct Player {
    struct State {
        int level = 0;
    };
};

struct Door {
    struct State {
        bool open = false;
    };
};

struct Chest {
    struct State {
        bool open = false;
    };
};

struct Both {
    Player::State player;
    Door::State door;
};
SCN_REFLECT(Player::State, level)
SCN_REFLECT(Door::State, open)
SCN_REFLECT((Chest::State, scn::named("Chest state")), open)
SCN_REFLECT(Both, player, door)

static void each_type_has_a_name_of_its_own(void **) {
    auto db = scn::database::create_in_memory();
    auto batch = db.batch();
    batch.set(1, effects::Timer<effects::Poison>{1}, effects::Timer<effects::Regen>{2},
              Player::State{3}, Chest::State{true});
    batch.destroy_untouched<Chest::State>();
    CHECK(batch.submit().wait());
    CHECK(db.read().scalar<int>("find //* select Timer_Poison.left + 10 * Timer_Regen.left") == 21);
    assert_text(fields_of(db.read(), "Chest state"), "open: bool");

    const char *clash = "Player::State and Door::State are both saved as State";
    batch.set(1, Door::State());
    REFUSED(SCN_EXISTS, clash, batch.submit().wait());
    auto txn = scn::database::create_in_memory().write();
    REFUSED_IN(txn, SCN_EXISTS, clash, txn.set(1, Both()));
}

// ---- Text that was cut ----

static void a_cut_character_costs_no_save(void **) {
    for (const std::string whole : {"aé", "a竜", "a🐉"}) {
        for (size_t size = 2; size < whole.size(); size++) {
            const std::string cut = whole.substr(0, size);
            const Npc given{1, {{cut, 1}}, {{cut, 2}}, cut},
                trimmed{1, {{"a", 1}}, {{"a", 2}}, "a"};
            auto db = scn::database::create_in_memory();
            auto batch = db.batch();
            batch.set_name(batch.set(cut, given), cut);
            batch.set_meta("title", cut);
            CHECK(batch.submit().wait());
            auto txn = db.write();
            txn.set(2, given);
            CHECK(txn.get<Npc>(cut) == trimmed && txn.get<Npc>(2) == trimmed);
            CHECK(txn.name("a") == "a" && txn.meta<std::string>("title") == "a");
            txn.set(3, Item{whole});
            CHECK(txn.get<Item>(3).id == whole);
        }
    }
    auto batch = scn::database::create_in_memory().batch();
    batch.set(1, Npc{1, {{"caf\xE9 au lait", 1}}, {}, {}});
    REFUSED(SCN_INVALID, "Npc.bag", batch.submit().wait());
}

struct Sign {
    char text[6] = "";
    char lines[2][6] = {};
};
SCN_REFLECT(Sign, text, lines)

// As after snprintf, which ends the text with a NUL, and after strncpy, which may not.
static void a_char_array_keeps_whole_characters(void **) {
    const std::pair<std::string, std::string> cases[] = {
        {"abcdé", "abcd"}, {"abc竜", "abc"}, {"abcd竜", "abcd"}, {"ab🐉", "ab"},
        {"abc🐉", "abc"},   {"a🐉!", "a🐉"},    {"ééé", "éé"},      {"abcdef", "abcde"}};
    for (const auto &[given, kept] : cases) {
        for (const size_t size : {sizeof(Sign::text) - 1, sizeof(Sign::text)}) {
            Sign sign;
            given.copy(sign.text, size);
            given.copy(sign.lines[1], size);
            auto db = scn::database::create_in_memory();
            auto batch = db.batch();
            batch.set(1, sign);
            batch.set_meta("sign", sign);
            CHECK(batch.submit().wait());
            auto txn = db.write();
            txn.set(2, sign);
            for (const Sign &loaded :
                 {txn.get<Sign>(1), txn.get<Sign>(2), txn.meta<Sign>("sign").value_or(Sign())})
                CHECK(loaded.text == kept && loaded.lines[1] == kept);
            CHECK(txn.scalar<int>("count [Sign.text = $text]", sign.text) == 2);
        }
    }
}

static int test_types() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(numbers_enums_and_text),
        cmocka_unit_test(initialisers_are_the_stored_defaults),
        cmocka_unit_test(lists_arrays_and_optionals),
        cmocka_unit_test(long_values),
        cmocka_unit_test(maps_and_pairs),
        cmocka_unit_test(trees_and_empty_structs),
        cmocka_unit_test(adapters_bases_and_private_members),
        cmocka_unit_test(each_type_has_a_name_of_its_own),
        cmocka_unit_test(a_cut_character_costs_no_save),
        cmocka_unit_test(a_char_array_keeps_whole_characters),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
