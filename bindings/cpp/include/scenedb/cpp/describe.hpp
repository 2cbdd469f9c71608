// How a program tells of its types: descriptions of structs and enums, and adapters for the rest.
#ifndef SCENEDB_CPP_DESCRIBE_HPP
#define SCENEDB_CPP_DESCRIBE_HPP

#include "scenedb.h"

#include <array>
#include <tuple>
#include <type_traits>

/// The argument of a type's `scn_describe` function. It is global so that the function is found in
/// the global namespace as well as in the type's own.
template <class T> struct scn_tag {};

namespace scn {

namespace detail {

inline constexpr size_t max_former_names = 8;

/// The names of a type, a member or an enumerator. An option is one that has only some of them.
struct label {
    const char *written = nullptr; // in the source
    const char *chosen = nullptr;  // in its place
    std::array<const char *, max_former_names + 1> former{};
};

constexpr label with_options(label names) { return names; }

template <class... Rest> constexpr label with_options(label names, label option, Rest... rest) {
    if (option.chosen) names.chosen = option.chosen;
    size_t count = 0;
    while (names.former[count]) count++;
    for (size_t at = 0; option.former[at]; at++) {
        names.former[count + 1] = nullptr; // no constant expression if there are too many
        names.former[count++] = option.former[at];
    }
    return with_options(names, rest...);
}

constexpr const char *name_in(const label &names) {
    return names.chosen ? names.chosen : names.written;
}

/// `which` is a pointer to a member, or an enumerator.
template <class Which> struct member_info {
    label names;
    Which which;
};

template <class Members> struct description {
    label names;
    Members members;
};

} // namespace detail

/// An option: the name in the file, if that is not the one in the source.
constexpr detail::label named(const char *name) { return {nullptr, name, {}}; }

/// An option: the names that older saves have.
template <class... Names> constexpr detail::label formerly(const Names &...names) {
    static_assert(sizeof...(Names) <= detail::max_former_names,
                  "scenedb: scn::formerly takes at most 8 names");
    return {nullptr, nullptr, {names...}};
}

/// A struct's member, as in `member("hp", &Npc::hp)`, or an enumerator.
template <class Which, class... Options>
constexpr detail::member_info<Which> member(const char *name, Which which, Options... options) {
    static_assert(std::is_member_object_pointer_v<Which> || std::is_enum_v<Which>,
                  "scenedb: only data members and enumerators can be saved, not functions or "
                  "static members");
    return {detail::with_options({name, nullptr, {}}, options...), which};
}

/// What `constexpr auto scn_describe(scn_tag<T>)` returns; SCN_REFLECT writes that function.
/// `members` is a std::tuple of member() for a struct, and a std::array of them for an enum.
template <class Members, class... Options>
constexpr detail::description<Members> describe(const char *name, Members members,
                                                Options... options) {
    return {detail::with_options({name, nullptr, {}}, options...), members};
}

/// Specialise this to teach a type, in one of three ways.
///
///   As another type  `using stored = S;`, `static S save(const T &)` and `static T load(S)`.
///   As a list        `using element = E;` and `static void add(T &, E)`.
///   As a map         `using key = K;`, `using element = E;` and `static void add(T &, K, E)`.
///
/// A list or map must work in a range-for, a map's with `auto &[key, element]`.
template <class T, class Enable = void> struct adapter {};

struct vec2 {
    float x, y;
};

struct vec4 {
    float x, y, z, w;
};

using vec3 = scn_vec3;
using quat = scn_quat;
using mat4 = scn_mat4;

/// The built-in component Transform.
struct transform {
    vec3 position{0, 0, 0};
    float scale = 1;
    quat rotation{0, 0, 0, 1};
};

constexpr auto scn_describe(scn_tag<transform>) {
    return describe("Transform", std::tuple{member("position", &transform::position),
                                            member("scale", &transform::scale),
                                            member("rotation", &transform::rotation)});
}

/// A base for the adapter of a vector or rotation with the float members x, y and so on. `Stored`
/// is vec2, vec3, vec4 or quat.
template <class T, class Stored> struct as_vector {
    using stored = Stored;

    static stored save(const T &value) {
        static_assert(std::is_same_v<decltype(T::x), float>,
                      "scenedb: scn::as_vector is for floats, and would round these; use "
                      "SCN_REFLECT(Type, x, y, z) for integers and doubles");
        return copy<stored>(value);
    }
    static T load(stored value) { return copy<T>(value); }

  private:
    template <class To, class From> static To copy(const From &from) {
        auto to = To();
        to.x = from.x;
        to.y = from.y;
        if constexpr (sizeof(stored) > sizeof(vec2)) to.z = from.z;
        if constexpr (sizeof(stored) > sizeof(vec3)) to.w = from.w;
        return to;
    }
};

/// A base for the adapter of an enum that is a number and not a choice: flags, or a typed id.
template <class Enum> struct as_number {
    using stored = std::underlying_type_t<Enum>;

    static stored save(Enum value) { return static_cast<stored>(value); }
    static Enum load(stored value) { return static_cast<Enum>(value); }
};

} // namespace scn

#endif
