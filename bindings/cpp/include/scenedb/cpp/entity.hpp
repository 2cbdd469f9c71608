// The ways to name an entity: by the file's id, or by the game's own key.
#ifndef SCENEDB_CPP_ENTITY_HPP
#define SCENEDB_CPP_ENTITY_HPP

#include "scenedb.h"

#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace scn {

namespace detail {

/// The size of the text without a last character that was cut short, as by substr() or resize().
inline size_t whole_characters(const char *text, size_t size) {
    for (size_t have = 1; have <= 3 && have <= size; have++) {
        const auto byte = static_cast<unsigned char>(text[size - have]);
        if (byte < 0x80 || byte > 0xF4) break;
        if (byte >= 0xC0) return have < 2U + (byte >= 0xE0) + (byte >= 0xF0) ? size - have : size;
    }
    return size;
}

inline std::string_view view_of(const char *text) { return text ? text : ""; }
inline std::string_view view_of(std::string_view text) { return text; }

template <class T> using if_text = decltype(view_of(std::declval<const T &>()));

} // namespace detail

/// An argument that is a name, a path or a statement: any string, or a std::filesystem::path.
class text {
  public:
    text() = default;
    template <class T, detail::if_text<T> * = nullptr>
    text(const T &given) : copy_(detail::view_of(given)) {}
    template <class Path, decltype(std::declval<const Path &>().u8string()) * = nullptr>
    text(const Path &path) {
        const auto bytes = path.u8string();
        copy_.assign(bytes.begin(), bytes.end());
    }

    const char *c_str() const { return copy_.c_str(); }

  private:
    std::string copy_;
};

namespace detail {

inline const char *or_null(const text &given) { return *given.c_str() ? given.c_str() : nullptr; }

} // namespace detail

/// An entity's id in one file, or a batch's placeholder for it. It is false for no entity.
struct entity {
    scn_id id = 0;

    constexpr explicit operator bool() const { return id != 0; }
};

constexpr bool operator==(entity a, entity b) { return a.id == b.id; }
constexpr bool operator!=(entity a, entity b) { return a.id != b.id; }
constexpr bool operator<(entity a, entity b) { return a.id < b.id; }

/// The two forests, which stand wherever a call takes a parent. SCN_SCENE and SCN_SHELF would
/// trouble a program that is built with -Wold-style-cast.
inline constexpr entity scene{scn_id{1} << 53};
inline constexpr entity shelf{scene.id + 1};

/// The game's own identifier for an entity: an integer, an enum's value or text. The default is no
/// key, which is false; 0 is a key like any other.
class key {
  public:
    key() = default;
    key(std::nullptr_t) {}
    template <class T,
              std::enable_if_t<std::is_enum_v<T> ||
                               (std::is_integral_v<T> && !std::is_same_v<T, bool>)> * = nullptr>
    key(T number) : sort_(sort::number), number_(static_cast<int64_t>(number)) {}
    template <class T, detail::if_text<T> * = nullptr> key(const T &given) : sort_(sort::text) {
        const std::string_view whole = detail::view_of(given);
        text_ = whole.substr(0, detail::whole_characters(whole.data(), whole.size()));
    }

    explicit operator bool() const { return sort_ != sort::none; }
    bool is_number() const { return sort_ == sort::number; }
    bool is_text() const { return sort_ == sort::text; }

    /// 0 or empty for a key of the other sort.
    template <class T = int64_t> T number() const { return static_cast<T>(number_); }
    const std::string &text() const { return text_; }

    friend bool operator==(const key &a, const key &b) { return a.parts() == b.parts(); }
    friend bool operator!=(const key &a, const key &b) { return !(a == b); }
    friend bool operator<(const key &a, const key &b) { return a.parts() < b.parts(); }

  private:
    enum class sort : unsigned char { none, number, text };

    std::tuple<sort, int64_t, const std::string &> parts() const { return {sort_, number_, text_}; }

    sort sort_ = sort::none;
    int64_t number_ = 0;
    std::string text_;
};

/// A member that refers to an entity by its key. The file stores a real reference, which queries
/// can follow. It loads as no key if that entity is gone or has none.
using key_ref = key;

/// An entity that was found, and the key that it had.
struct keyed_entity : entity {
    scn::key key;
};

/// An argument that is an entity, or anything that makes a key. A bare integer is always a key.
struct entity_or_key {
    entity_or_key(scn::entity given) : entity(given) {}
    template <class T, std::enable_if_t<std::is_convertible_v<const T &, scn::key>> * = nullptr>
    entity_or_key(const T &given) : key(given) {}

    scn::entity entity;
    scn::key key;
};

} // namespace scn

template <> struct std::hash<scn::entity> {
    size_t operator()(scn::entity entity) const noexcept { return hash<scn_id>()(entity.id); }
};

template <> struct std::hash<scn::key> {
    size_t operator()(const scn::key &key) const noexcept {
        return key.is_text() ? hash<string>()(key.text()) : hash<int64_t>()(key.number());
    }
};

#endif
