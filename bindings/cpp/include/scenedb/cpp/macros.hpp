// SCN_REFLECT and SCN_REFLECT_ENUM, which write a type's scn_describe function.
#ifndef SCENEDB_CPP_MACROS_HPP
#define SCENEDB_CPP_MACROS_HPP

#include "scenedb/cpp/describe.hpp"

/// SCN_REFLECT(Npc, hp, bag) lists up to 64 members that are saved. It stands in the type's
/// namespace or the global one, or after `friend` in a class with private members. The type or a
/// member takes options in brackets: `(hp, scn::formerly("health"))`.
#define SCN_REFLECT(...) SCN_DETAIL_REFLECT(::std::tuple, SCN_DETAIL_MEMBER, __VA_ARGS__)

/// The same for an enum and its enumerators, which are saved by name.
#define SCN_REFLECT_ENUM(...) SCN_DETAIL_REFLECT(::std::array, SCN_DETAIL_ENUMERATOR, __VA_ARGS__)

// C++17 wants an argument for each "...", so lists end in ~ and options in an empty label.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SCN_DETAIL_REFLECT(list, each, ...) \
    SCN_DETAIL_CALL(SCN_DETAIL_FUNCTION, list, (SCN_DETAIL_EACH(each, __VA_ARGS__)), \
                    SCN_DETAIL_OPEN(SCN_DETAIL_FIRST(__VA_ARGS__, ~)))
#define SCN_DETAIL_FUNCTION(list, members, type, ...) \
    constexpr auto scn_describe(::scn_tag<type>) { \
        using scn_described [[maybe_unused]] = type; \
        return ::scn::describe(#type, list{SCN_DETAIL_ALL members}, __VA_ARGS__); \
    }
#define SCN_DETAIL_MEMBER(name, ...) ::scn::member(#name, &scn_described::name, __VA_ARGS__),
#define SCN_DETAIL_ENUMERATOR(name, ...) ::scn::member(#name, scn_described::name, __VA_ARGS__),
// NOLINTEND(bugprone-macro-parentheses)

#define SCN_DETAIL_ALL(...) __VA_ARGS__
#define SCN_DETAIL_FIRST(first, ...) first
#define SCN_DETAIL_CALL(macro, ...) macro(__VA_ARGS__)

// Turns both `a` and `(a, b)` into arguments. Either way one SCN_DETAIL_SPILL is left in front, which
// is then pasted into a name that expands to nothing.
#define SCN_DETAIL_OPEN(item) SCN_DETAIL_CLEAN(SCN_DETAIL_SPILL item), ::scn::detail::label{}
#define SCN_DETAIL_SPILL(...) SCN_DETAIL_SPILL __VA_ARGS__
#define SCN_DETAIL_CLEAN(...) SCN_DETAIL_PASTE(__VA_ARGS__)
#define SCN_DETAIL_PASTE(...) SCN_DETAIL_NO_##__VA_ARGS__
#define SCN_DETAIL_NO_SCN_DETAIL_SPILL

// Calls `f` for each argument after the type. The steps are written out because a recursive macro
// would bury a mistyped name under hundreds of notes.
#define SCN_DETAIL_ONE(f, item) SCN_DETAIL_CALL(f, SCN_DETAIL_OPEN(item))
#define SCN_DETAIL_EACH(f, ...) SCN_DETAIL_START(SCN_DETAIL_COUNT(__VA_ARGS__), f, __VA_ARGS__, ~)
#define SCN_DETAIL_START(count, ...) SCN_DETAIL_STEPS(count, __VA_ARGS__)
#define SCN_DETAIL_STEPS(count, f, type, ...) SCN_DETAIL_##count(f, __VA_ARGS__)
#define SCN_DETAIL_0(...)
#define SCN_DETAIL_1(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_0(f, __VA_ARGS__)
#define SCN_DETAIL_2(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_1(f, __VA_ARGS__)
#define SCN_DETAIL_3(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_2(f, __VA_ARGS__)
#define SCN_DETAIL_4(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_3(f, __VA_ARGS__)
#define SCN_DETAIL_5(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_4(f, __VA_ARGS__)
#define SCN_DETAIL_6(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_5(f, __VA_ARGS__)
#define SCN_DETAIL_7(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_6(f, __VA_ARGS__)
#define SCN_DETAIL_8(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_7(f, __VA_ARGS__)
#define SCN_DETAIL_9(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_8(f, __VA_ARGS__)
#define SCN_DETAIL_10(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_9(f, __VA_ARGS__)
#define SCN_DETAIL_11(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_10(f, __VA_ARGS__)
#define SCN_DETAIL_12(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_11(f, __VA_ARGS__)
#define SCN_DETAIL_13(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_12(f, __VA_ARGS__)
#define SCN_DETAIL_14(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_13(f, __VA_ARGS__)
#define SCN_DETAIL_15(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_14(f, __VA_ARGS__)
#define SCN_DETAIL_16(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_15(f, __VA_ARGS__)
#define SCN_DETAIL_17(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_16(f, __VA_ARGS__)
#define SCN_DETAIL_18(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_17(f, __VA_ARGS__)
#define SCN_DETAIL_19(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_18(f, __VA_ARGS__)
#define SCN_DETAIL_20(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_19(f, __VA_ARGS__)
#define SCN_DETAIL_21(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_20(f, __VA_ARGS__)
#define SCN_DETAIL_22(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_21(f, __VA_ARGS__)
#define SCN_DETAIL_23(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_22(f, __VA_ARGS__)
#define SCN_DETAIL_24(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_23(f, __VA_ARGS__)
#define SCN_DETAIL_25(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_24(f, __VA_ARGS__)
#define SCN_DETAIL_26(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_25(f, __VA_ARGS__)
#define SCN_DETAIL_27(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_26(f, __VA_ARGS__)
#define SCN_DETAIL_28(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_27(f, __VA_ARGS__)
#define SCN_DETAIL_29(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_28(f, __VA_ARGS__)
#define SCN_DETAIL_30(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_29(f, __VA_ARGS__)
#define SCN_DETAIL_31(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_30(f, __VA_ARGS__)
#define SCN_DETAIL_32(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_31(f, __VA_ARGS__)
#define SCN_DETAIL_33(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_32(f, __VA_ARGS__)
#define SCN_DETAIL_34(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_33(f, __VA_ARGS__)
#define SCN_DETAIL_35(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_34(f, __VA_ARGS__)
#define SCN_DETAIL_36(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_35(f, __VA_ARGS__)
#define SCN_DETAIL_37(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_36(f, __VA_ARGS__)
#define SCN_DETAIL_38(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_37(f, __VA_ARGS__)
#define SCN_DETAIL_39(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_38(f, __VA_ARGS__)
#define SCN_DETAIL_40(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_39(f, __VA_ARGS__)
#define SCN_DETAIL_41(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_40(f, __VA_ARGS__)
#define SCN_DETAIL_42(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_41(f, __VA_ARGS__)
#define SCN_DETAIL_43(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_42(f, __VA_ARGS__)
#define SCN_DETAIL_44(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_43(f, __VA_ARGS__)
#define SCN_DETAIL_45(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_44(f, __VA_ARGS__)
#define SCN_DETAIL_46(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_45(f, __VA_ARGS__)
#define SCN_DETAIL_47(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_46(f, __VA_ARGS__)
#define SCN_DETAIL_48(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_47(f, __VA_ARGS__)
#define SCN_DETAIL_49(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_48(f, __VA_ARGS__)
#define SCN_DETAIL_50(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_49(f, __VA_ARGS__)
#define SCN_DETAIL_51(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_50(f, __VA_ARGS__)
#define SCN_DETAIL_52(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_51(f, __VA_ARGS__)
#define SCN_DETAIL_53(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_52(f, __VA_ARGS__)
#define SCN_DETAIL_54(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_53(f, __VA_ARGS__)
#define SCN_DETAIL_55(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_54(f, __VA_ARGS__)
#define SCN_DETAIL_56(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_55(f, __VA_ARGS__)
#define SCN_DETAIL_57(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_56(f, __VA_ARGS__)
#define SCN_DETAIL_58(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_57(f, __VA_ARGS__)
#define SCN_DETAIL_59(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_58(f, __VA_ARGS__)
#define SCN_DETAIL_60(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_59(f, __VA_ARGS__)
#define SCN_DETAIL_61(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_60(f, __VA_ARGS__)
#define SCN_DETAIL_62(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_61(f, __VA_ARGS__)
#define SCN_DETAIL_63(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_62(f, __VA_ARGS__)
#define SCN_DETAIL_64(f, a, ...) SCN_DETAIL_ONE(f, a) SCN_DETAIL_63(f, __VA_ARGS__)
#define SCN_DETAIL_COUNT(...) SCN_DETAIL_PICK(__VA_ARGS__, 64, 63, 62, 61, 60, 59, 58, 57, 56, \
    55, 54, 53, 52, 51, 50, 49, 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, \
    32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, \
    9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define SCN_DETAIL_PICK(type, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, \
    a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, \
    a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, a47, a48, a49, a50, a51, \
    a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, count, ...) count
// clang-format on

#endif
