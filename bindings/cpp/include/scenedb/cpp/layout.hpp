// A component's layout, made from its description when the type is first used.
#ifndef SCENEDB_CPP_LAYOUT_HPP
#define SCENEDB_CPP_LAYOUT_HPP

#include "scenedb/cpp/values.hpp"

#include <atomic>

namespace scn::detail {

/// A stored name, and the C++ type that goes by it.
struct claim {
    std::string name, type;
};

inline bool refuse_namesakes(scope &in, const claim &first, const claim &second) {
    return fail(in, SCN_EXISTS,
                first.type + " and " + second.type + " are both saved as " + first.name +
                    "; give one another name with scn::named");
}

struct layout {
    owned<scn_layout> whole;
    owned<scn_layout> presence; // with no fields, to ask who has the component without reading it
    std::vector<claim> claims;  // the component's first, then those of the types in it
    std::vector<const char *> former_names;
};

inline std::string quoted_name(std::string_view name) {
    std::string quoted = "`";
    for (const char each : name) quoted.append(each == '`' ? 2 : 1, each);
    return quoted + '`';
}

/// A type's name as it was written, without qualifiers and as one word: game::Timer<fx::Poison>
/// gives Timer_Poison.
inline std::string name_from_source(std::string_view written) {
    std::string name;
    for (size_t at = 0, end = 0; at < written.size(); at = end + 1) {
        end = std::min<size_t>(written.find_first_of(":<>, ", at), written.size());
        const size_t after = written.find_first_not_of(' ', end);
        if (end == at || (after < written.size() && written[after] == ':')) continue;
        name.append(name.empty() ? "" : "_").append(written.substr(at, end - at));
    }
    return name;
}

/// Collects the descriptions of a component and of all types in it, and owns what they point to.
class layout_builder {
  public:
    explicit layout_builder(scope &in) : in_(in) {}

    template <class Component> std::unique_ptr<layout> build() {
        const names own = names_of(description_of<Component>.names);
        claims_.push_back({own[0], type_name<Component>()});
        auto made = finish(describe_struct<Component>(own));
        for (const char *each : description_of<Component>.names.former)
            if (made && each) made->former_names.push_back(each);
        return made;
    }

  private:
    using names = std::vector<std::string>; // the present one, then the former ones

    static names names_of(const label &given) {
        names all{given.chosen ? given.chosen : name_from_source(given.written)};
        for (const char *each : given.former)
            if (each) all.emplace_back(each);
        return all;
    }

    /// A pair has no name of its own, so it takes its member's, as in Npc_route. Then it keeps
    /// its saves when what it holds is widened or renamed.
    static names names_within(const names &owner, const label &member) {
        names all;
        for (const std::string &inner : names_of(member))
            for (const std::string &outer : owner) all.push_back((outer + '_').append(inner));
        return all;
    }

    const char *keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

    const char *const *keep_former(const names &all) {
        std::vector<const char *> &kept = former_.emplace_back();
        for (size_t at = 1; at < all.size(); at++) kept.push_back(keep(all[at]));
        kept.push_back(nullptr);
        return kept.data();
    }

    /// False if the type has been described already.
    bool is_new(const claim &type) {
        for (size_t at = 0; at < claims_.size(); at++) {
            if (claims_[at].name != type.name) continue;
            if (claims_[at].type != type.type) return refuse_namesakes(in_, claims_[at], type);
            if (at) return false;
        }
        claims_.push_back(type);
        return true;
    }

    template <class T> scn_struct_desc describe_struct(const names &own) {
        static_assert(
            std::is_default_constructible_v<T>,
            "scenedb: a saved type needs a default constructor, which gives its defaults");
        std::vector<scn_member> &members = members_.emplace_back();
        if constexpr (std::is_default_constructible_v<T>) {
            static T defaults; // static, so that what a constructor leaves out is zero
            each_member(defaults, [&](const label &member, auto &each) {
                using type = std::remove_reference_t<decltype(each)>;
                const char *spelled = keep(this->spell<type>(names_within(own, member)));
                if constexpr (kind_of<type> != kind::none)
                    members.push_back({name_in(member), spelled, 0, member.former.data(),
                                       &defaults_.emplace_back(values_.make(each))});
            });
        }
        return {keep(own[0]), 0, members.data(), members.size(), nullptr, keep_former(own), 0};
    }

    template <class Enum> static constexpr bool enumerators_fit() {
        for (const auto &each : description_of<Enum>.members)
            if (!fits_in<int32_t>(static_cast<std::underlying_type_t<Enum>>(each.which)))
                return false;
        return true;
    }

    template <class Enum> scn_enum_desc describe_enum(const names &own) {
        static_assert(enumerators_fit<Enum>(), "scenedb: an enumerator must fit in an int32_t; "
                                               "use scn::as_number for flags and ids");
        std::vector<scn_enumerator> &all = enumerators_.emplace_back();
        for (const auto &each : description_of<Enum>.members)
            all.push_back(
                {name_in(each.names), static_cast<int32_t>(each.which), each.names.former.data()});
        return {keep(own[0]), 0, all.data(), all.size(), keep_former(own)};
    }

    template <class T> std::string spell_named(const names &own) {
        if (is_new({own[0], is_pair<T> ? "the pair in " + own[0] : type_name<T>()})) {
            if constexpr (std::is_enum_v<T>) {
                enums_.push_back(describe_enum<T>(own));
            } else {
                const scn_struct_desc described = describe_struct<T>(own);
                structs_.push_back(described);
            }
        }
        return quoted_name(own[0]);
    }

    template <class T> static std::string spell_number() {
        const char sort = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
        return sort + std::to_string(8 * sizeof(T));
    }

    /// `place` names a pair, if the type holds one.
    template <class T> std::string spell(const names &place) {
        constexpr kind sort = kind_of<T>;
        if constexpr (sort == kind::converted) {
            return spell<stored_of<T>>(place);
        } else if constexpr (sort == kind::structure && is_pair<T>) {
            return spell_named<T>(place);
        } else if constexpr (sort == kind::structure || sort == kind::enumeration) {
            return spell_named<T>(names_of(description_of<T>.names));
        } else if constexpr (sort == kind::number) {
            return spell_number<number_of<T>>();
        } else if constexpr (sort == kind::vector) {
            if (is_one_of<T, quat, mat4>) return std::is_same_v<T, quat> ? "quat" : "mat4";
            return "vec" + std::to_string(sizeof(T) / sizeof(float));
        } else if constexpr (sort == kind::chars) {
            return "char[" + std::to_string(sizeof(T)) + ']';
        } else if constexpr (sort == kind::array) {
            return spell<typename array_shape<T>::element>(place) + '[' +
                   std::to_string(array_shape<T>::count) + ']';
        } else if constexpr (sort == kind::list) {
            return is_byte<element_of<T>> ? "bytes" : spell<element_of<T>>(place) + "[]";
        } else if constexpr (sort == kind::map) {
            if constexpr (!is_stored_as_map<T>()) {
                return spell<entry_of<T>>(place) + "[]";
            } else {
                return "map<" + spell<map_key_of<T>>(place) + ", " + spell<element_of<T>>(place) +
                       '>';
            }
        } else if constexpr (sort == kind::optional) {
            return spell<typename optional_shape<T>::element>(place) + '?';
        } else {
            if constexpr (sort == kind::none) refuse<T>();
            return sort == kind::boolean ? "bool" : sort == kind::string ? "string" : "entity";
        }
    }

    std::unique_ptr<layout> finish(const scn_struct_desc &component) {
        auto made = std::make_unique<layout>();
        const scn_types types{structs_.data(), structs_.size(), enums_.data(), enums_.size()};
        auto desc = c_options<scn_layout_desc>();
        desc.name = component.name;
        desc.former_names = component.former_names;
        scn_error cause;
        scn_status status = scn_layout_create(&desc, into(made->presence), &cause);
        desc.members = component.members;
        desc.member_count = component.member_count;
        desc.types = &types;
        if (status == SCN_OK) status = scn_layout_create(&desc, into(made->whole), &cause);
        if (status != SCN_OK) fail(in_, status, cause.message);
        made->claims = std::move(claims_);
        return in_.failure ? std::move(made) : nullptr;
    }

    scope &in_;
    value_maker values_{in_};
    std::vector<claim> claims_;
    std::vector<scn_struct_desc> structs_;
    std::vector<scn_enum_desc> enums_;
    std::deque<std::string> texts_;
    std::deque<scn_value> defaults_;
    std::deque<std::vector<const char *>> former_;
    std::deque<std::vector<scn_member>> members_;
    std::deque<std::vector<scn_enumerator>> enumerators_;
};

/// Null after a failure, which is tried again the next time. A layout is never destroyed, so a game
/// can still save from a static object's destructor.
template <class Component> const layout *layout_of(scope &in) {
    using stored = typename final_type<Component>::type;
    constexpr bool is_struct = kind_of<stored> == kind::structure && !is_pair<stored>;
    static_assert(is_struct, "scenedb: a component must be a struct that has "
                             "SCN_REFLECT(Type, members...)");
    static std::atomic<const layout *> kept{nullptr};
    const layout *known = kept.load(std::memory_order_acquire);
    if constexpr (is_struct) {
        if (known) return known;
        scope building;
        std::unique_ptr<layout> made = layout_builder(building).build<stored>();
        if (!made) {
            fail(in, building.failure.status(), building.failure.message());
        } else if (kept.compare_exchange_strong(known, made.get())) {
            return made.release();
        }
    }
    return known;
}

} // namespace scn::detail

#endif
