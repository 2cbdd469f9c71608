// Sorts C++ types into the kinds that a file stores, and says why when a type is none of them.
// Containers are known by their members, so those of EASTL or Abseil count as standard ones.
#ifndef SCENEDB_CPP_KINDS_HPP
#define SCENEDB_CPP_KINDS_HPP

#include "scenedb/cpp/describe.hpp"
#include "scenedb/cpp/entity.hpp"

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <vector>

namespace scn::detail {

template <class T> using plain = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T, class... Any> inline constexpr bool is_one_of = (std::is_same_v<T, Any> || ...);
template <class T> inline constexpr bool never = false;

template <template <class> class Use, class T, class = void> inline constexpr bool has = false;
template <template <class> class Use, class T>
inline constexpr bool has<Use, T, std::void_t<Use<T>>> = true;

template <class T> T &some();
template <class T> using a_description = decltype(scn_describe(scn_tag<T>()));
template <class T> using a_stored_type = typename T::stored;
template <class T> using an_element = typename T::element;
template <class T> using a_key = typename T::key;
template <class T> using a_mapped_type = typename T::mapped_type;
template <class T> using a_c_str = decltype(some<T>().assign(some<T>().c_str(), size_t()));
template <class T> using a_clear = decltype(some<T>().clear());
template <class T> using a_reserve = decltype(some<T>().reserve(size_t()));
template <class T> using a_block = decltype(some<T>().resize(size_t()), *some<T>().data());
template <class T> using an_item = typename T::value_type &&;
template <class T> using a_push_back = decltype(some<T>().push_back(std::declval<an_item<T>>()));
template <class T> using an_insert = decltype(some<T>().insert(std::declval<an_item<T>>()));
template <class T> using unique_keys = decltype(std::declval<an_insert<T>>().second);
template <class T> using a_before_begin = decltype(some<T>().before_begin());
template <class T> using a_push = decltype(some<T>().push(some<typename T::container_type>()[0]));

template <class T> inline constexpr auto description_of = scn_describe(scn_tag<T>());

/// The type's name as the compiler spells it, without RTTI.
template <class T> std::string type_name() {
#if defined(_MSC_VER) && !defined(__clang__)
    const std::string_view whole = __FUNCSIG__;
    const size_t start = whole.find("type_name<") + 10, end = whole.rfind(">(");
#else
    const std::string_view whole = __PRETTY_FUNCTION__;
    const size_t start = whole.find("T = ") + 4;
    const size_t end = whole.find(';') < whole.size() ? whole.find(';') : whole.size() - 1;
#endif
    return std::string(whole.substr(start, end - start));
}

// ---- Shapes of standard types ----

template <class T> struct array_shape {};
template <class E, size_t N> struct array_shape<E[N]> {
    using element = E;
    static constexpr size_t count = N;
};
template <class E, size_t N> struct array_shape<std::array<E, N>> {
    using element = E;
    static constexpr size_t count = N;
};

template <class T> struct optional_shape {};
template <class E> struct optional_shape<std::optional<E>> {
    using element = E;
    static E &fill(std::optional<E> &value) { return value.emplace(E()); }
};
template <class E> struct optional_shape<std::unique_ptr<E>> {
    using element = E;
    static E &fill(std::unique_ptr<E> &value) { return *(value = std::make_unique<E>()); }
};

template <class T> inline constexpr bool is_pair = false;
template <class A, class B> inline constexpr bool is_pair<std::pair<A, B>> = true;

template <class T> inline constexpr bool is_byte = is_one_of<T, std::byte, unsigned char, char>;

// ---- Adapters: the program's, or else ours for a standard type ----

template <class T> struct sequence_adapter {
    using element = typename T::value_type;
    static void add(T &all, element &&one) {
        if constexpr (has<a_push_back, T>) {
            all.push_back(std::move(one));
        } else {
            all.insert(std::move(one));
        }
    }
};

template <class T> struct map_adapter {
    using key = typename T::key_type;
    using element = typename T::mapped_type;
    static void add(T &all, key &&name, element &&one) {
        all.insert(all.end(), typename T::value_type(std::move(name), std::move(one)));
    }
};

template <class T> struct forward_list_adapter {
    using stored = std::vector<typename T::value_type>;
    static stored save(const T &all) { return stored(all.begin(), all.end()); }
    static T load(const stored &all) { return T(all.begin(), all.end()); }
};

/// For a stack or a queue, whose container is protected.
template <class T> struct queue_adapter : T {
    using stored = typename T::container_type;
    static const stored &save(const T &all) { return all.*(&queue_adapter::c); }
    static T load(stored all) {
        T loaded;
        for (auto &one : all) loaded.push(std::move(one));
        return loaded;
    }
};

/// A reference can be null as it is, so an optional one is stored as the reference alone.
template <class T, class Reference> struct optional_reference_adapter {
    using inner = typename optional_shape<T>::element;
    using stored = Reference;
    static stored save(const T &value) {
        if constexpr (std::is_same_v<inner, stored>) {
            return value ? *value : stored();
        } else {
            return value ? adapter<inner>::save(*value) : stored();
        }
    }
    static T load(stored value) {
        if constexpr (std::is_same_v<inner, stored>) {
            return value ? T(std::move(value)) : T();
        } else {
            return value ? T(adapter<inner>::load(std::move(value))) : T();
        }
    }
};

template <class T> struct type_is { using type = T; };

template <class T> constexpr auto choose_adapter() {
    if constexpr (has<a_stored_type, adapter<T>> || has<an_element, adapter<T>> ||
                  has<a_description, T> || has<a_c_str, T>) {
        return type_is<adapter<T>>();
    } else if constexpr (has<an_element, optional_shape<T>>) {
        using inner = typename optional_shape<T>::element;
        if constexpr (is_one_of<inner, entity, key>) {
            return type_is<optional_reference_adapter<T, inner>>();
        } else if constexpr (has<a_stored_type, adapter<inner>>) {
            using stored = typename adapter<inner>::stored;
            return type_is<std::conditional_t<is_one_of<stored, entity, key>,
                                              optional_reference_adapter<T, stored>, adapter<T>>>();
        } else {
            return type_is<adapter<T>>();
        }
    } else if constexpr (has<a_mapped_type, T>) {
        return type_is<map_adapter<T>>();
    } else if constexpr (has<a_push_back, T> || has<an_insert, T>) {
        return type_is<sequence_adapter<T>>();
    } else if constexpr (has<a_before_begin, T>) {
        return type_is<forward_list_adapter<T>>();
    } else if constexpr (has<a_push, T>) {
        return type_is<queue_adapter<T>>();
    } else {
        return type_is<adapter<T>>();
    }
}

template <class T> using adapter_of = typename decltype(choose_adapter<T>())::type;
template <class T> using stored_of = typename adapter_of<T>::stored;
template <class T> using element_of = typename adapter_of<T>::element;
template <class T> using map_key_of = typename adapter_of<T>::key;

// ---- Kinds ----

enum class kind {
    none,
    converted,
    boolean,
    number,
    vector,
    enumeration,
    structure,
    entity,
    key,
    string,
    chars,
    array,
    list,
    map,
    optional
};

template <class T> constexpr kind classify() {
    if constexpr (std::is_const_v<T>) { // NOLINT(bugprone-branch-clone)
        return kind::none;
    } else if constexpr (has<a_stored_type, adapter_of<T>>) {
        return kind::converted;
    } else if constexpr (has<an_element, adapter_of<T>>) {
        return has<a_key, adapter_of<T>> ? kind::map : kind::list;
    } else if constexpr (has<a_description, T> || is_pair<T>) {
        return std::is_enum_v<T> ? kind::enumeration : kind::structure;
    } else if constexpr (std::is_arithmetic_v<T> || is_byte<T>) {
        if (std::is_same_v<T, long double> || sizeof(T) > sizeof(int64_t)) return kind::none;
        return std::is_same_v<T, bool> ? kind::boolean : kind::number;
    } else if constexpr (is_one_of<T, vec2, vec3, vec4, quat, mat4>) {
        return kind::vector;
    } else if constexpr (is_one_of<T, entity, key>) {
        return std::is_same_v<T, key> ? kind::key : kind::entity;
    } else if constexpr (has<a_c_str, T>) {
        return sizeof(*some<T>().c_str()) == 1 ? kind::string : kind::none;
    } else if constexpr (has<an_element, array_shape<T>>) {
        if (!array_shape<T>::count) return kind::none;
        return std::is_same_v<T, char[array_shape<T>::count + !array_shape<T>::count]>
                   ? kind::chars
                   : kind::array;
    } else if constexpr (has<an_element, optional_shape<T>>) {
        using inner = typename optional_shape<T>::element;
        const bool slices = std::is_polymorphic_v<inner> && !std::is_final_v<inner> &&
                            !std::is_same_v<T, std::optional<inner>>;
        return slices || has<an_element, optional_shape<inner>> ? kind::none : kind::optional;
    } else {
        return kind::none;
    }
}

template <class T> inline constexpr kind kind_of = classify<T>();

/// What T is stored as, after every conversion.
template <class T, bool = kind_of<T> == kind::converted> struct final_type : type_is<T> {};
template <class T> struct final_type<T, true> : final_type<stored_of<T>> {};

/// Only these can be a stored map's keys. Any other map, and a multimap, is a list of pairs.
template <class Map> constexpr bool is_stored_as_map() {
    using stored = typename final_type<map_key_of<Map>>::type;
    constexpr kind sort = kind_of<stored>;
    if (std::is_same_v<adapter_of<Map>, map_adapter<Map>> && !has<unique_keys, Map>) return false;
    return (sort == kind::number && !std::is_floating_point_v<stored>) || sort == kind::string ||
           sort == kind::enumeration || sort == kind::entity || sort == kind::key;
}

template <class Map> using entry_of = std::pair<map_key_of<Map>, element_of<Map>>;
template <class Map> using entry_view = std::pair<const map_key_of<Map> &, const element_of<Map> &>;

template <class T> void clear(T &all) {
    if constexpr (has<a_clear, T>) {
        all.clear();
    } else {
        all = T();
    }
}

/// Calls `visit(names, member)` for each saved member of a struct or pair.
template <class T, class Visit> void each_member(T &object, Visit &&visit) {
    if constexpr (is_pair<plain<T>>) {
        static constexpr label first{"first", nullptr, {}}, second{"second", nullptr, {}};
        visit(first, object.first);
        visit(second, object.second);
    } else {
        std::apply([&](const auto &...each) { (visit(each.names, object.*each.which), ...); },
                   description_of<plain<T>>.members);
    }
}

/// The entry of the enum's description that has this value, or null.
template <class Enum> const member_info<Enum> *enumerator_of(Enum value) {
    for (const auto &each : description_of<Enum>.members)
        if (each.which == value) return &each;
    return nullptr;
}

/// Stops the build for a type of kind::none. The compiler's notes name the type and its struct.
template <class T> void refuse() {
    if constexpr (std::is_const_v<T>) {
        static_assert(never<T>, "scenedb: a const member cannot be loaded; leave it out");
    } else if constexpr (std::is_enum_v<T>) {
        static_assert(never<T>, "scenedb: this enum needs SCN_REFLECT_ENUM(Type, enumerators...), "
                                "or scn::as_number if it is flags or an id");
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        static_assert(never<T>, "scenedb: a saved string must own its text; use std::string");
    } else if constexpr (has<a_c_str, T>) {
        static_assert(never<T>, "scenedb: text is UTF-8; give a wide string a scn::adapter that "
                                "converts it to std::string");
    } else if constexpr (has<an_element, optional_shape<T>>) {
        static_assert(never<T>, "scenedb: an optional inside an optional, or a pointer to a "
                                "polymorphic class, would lose data; give it a scn::adapter");
    } else if constexpr (std::is_pointer_v<T>) {
        static_assert(never<T>, "scenedb: a pointer cannot be saved; refer to an entity with "
                                "scn::key_ref, or own the value with std::unique_ptr");
    } else {
        static_assert(never<T>, "scenedb: this type needs SCN_REFLECT(Type, members...) or a "
                                "scn::adapter");
    }
}

} // namespace scn::detail

#endif
