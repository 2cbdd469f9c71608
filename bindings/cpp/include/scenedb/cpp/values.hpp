// Between a game's objects and scn_value: for parameters, rows, metadata and defaults.
#ifndef SCENEDB_CPP_VALUES_HPP
#define SCENEDB_CPP_VALUES_HPP

#include "scenedb/cpp/packing.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace scn::detail {

template <class Vector> using floats_of = std::array<float, sizeof(Vector) / sizeof(float)>;

/// A plain char is signed on some machines only, and a save must not depend on which.
template <class T>
using number_of = std::conditional_t<std::is_same_v<T, std::byte>, uint8_t,
                                     std::conditional_t<std::is_same_v<T, char>, int8_t, T>>;

/// Owns what its values point to.
class value_maker {
  public:
    explicit value_maker(scope &in) : in_(in) {}

    template <class T> scn_value make(const T &from) {
        constexpr kind sort = kind_of<T>;
        if constexpr (is_one_of<T, std::nullptr_t, std::nullopt_t>) {
            return {};
        } else if constexpr (sort == kind::converted) {
            return make<stored_of<T>>(adapter_of<T>::save(from));
        } else if constexpr (sort == kind::boolean) {
            return integer(SCN_KIND_BOOL, from);
        } else if constexpr (sort == kind::number) {
            return number(static_cast<number_of<T>>(from));
        } else if constexpr (sort == kind::vector) {
            floats_of<T> floats;
            std::memcpy(&floats, &from, sizeof from);
            return make(floats);
        } else if constexpr (sort == kind::enumeration) {
            return enumerator(from);
        } else if constexpr (std::is_base_of_v<entity, T>) {
            return from && !makes_defaults() ? integer(SCN_KIND_ENTITY, from.id) : scn_value{};
        } else if constexpr (sort == kind::key) {
            return make(entity{reference_to(in_, from)});
        } else if constexpr (sort == kind::string) {
            return string({reinterpret_cast<const char *>(from.c_str()), from.size()});
        } else if constexpr (sort == kind::chars) {
            const char *end = std::find(from, from + sizeof from - 1, '\0');
            return string({from, static_cast<size_t>(end - from)});
        } else if constexpr (sort == kind::none && has<if_text, T>) {
            return string(view_of(from));
        } else if constexpr (sort == kind::optional) {
            return from ? make(*from) : scn_value{};
        } else if constexpr (sort == kind::none) {
            refuse<T>();
            return {};
        } else {
            return nested(from);
        }
    }

  private:
    bool makes_defaults() const { return !in_.batch && !in_.txn; }

    template <class T> static scn_value integer(scn_kind sort, T bits) {
        return {sort, static_cast<int64_t>(bits), 0, nullptr, 0};
    }

    template <class T> static scn_value number(T from) {
        if constexpr (std::is_floating_point_v<T>) {
            const scn_kind sort = std::is_same_v<T, float> ? SCN_KIND_FLOAT32 : SCN_KIND_FLOAT;
            return {sort, 0, static_cast<double>(from), nullptr, 0};
        } else {
            return integer(fits_in<int64_t>(from) ? SCN_KIND_INT : SCN_KIND_UINT, from);
        }
    }

    scn_value bytes(scn_kind sort, std::string copy) {
        const std::string &kept = texts_.emplace_back(std::move(copy));
        return {sort, 0, 0, kept.data(), kept.size()};
    }

    scn_value string(std::string_view from) {
        return bytes(SCN_KIND_STRING,
                     std::string(from.substr(0, whole_characters(from.data(), from.size()))));
    }

    /// A member without an initialiser is 0, which need not be an enumerator.
    template <class Enum> scn_value enumerator(Enum from) {
        const auto *found = enumerator_of(from);
        if (!found && makes_defaults()) found = &description_of<Enum>.members[0];
        if (found) return string(name_in(found->names));
        return number(static_cast<std::underlying_type_t<Enum>>(from));
    }

    template <class T> scn_value nested(const T &from) {
        constexpr kind sort = kind_of<T>;
        std::vector<scn_value> &parts = lists_.emplace_back();
        bool is_map = sort == kind::structure;
        if constexpr (sort == kind::structure) {
            if (++depth_ > SCN_MAX_VALUE_DEPTH) {
                fail(in_, SCN_LIMIT, type_name<T>() + " nests too deeply");
            } else {
                each_member(from, [&](const label &names, const auto &each) {
                    parts.insert(parts.end(), {string(name_in(names)), this->make(each)});
                });
            }
            depth_--;
        } else if constexpr (sort == kind::map) {
            is_map = is_stored_as_map<T>();
            for (const auto &[name, each] : from) {
                const entry_view<T> entry(name, each);
                if (is_map) parts.insert(parts.end(), {make(entry.first), make(entry.second)});
                if (!is_map) parts.push_back(make(entry));
            }
        } else if constexpr (sort == kind::array) {
            for (const auto &each : from) parts.push_back(make(each));
        } else if constexpr (is_byte<element_of<T>>) {
            std::string copy;
            for (const auto each : from) copy += static_cast<char>(each);
            return bytes(SCN_KIND_BYTES, std::move(copy));
        } else {
            for (const auto &each : from) parts.push_back(make<element_of<T>>(each));
        }
        return {is_map ? SCN_KIND_MAP : SCN_KIND_LIST, 0, 0, parts.data(),
                is_map ? parts.size() / 2 : parts.size()};
    }

    scope &in_;
    std::deque<std::string> texts_;
    std::deque<std::vector<scn_value>> lists_;
    int depth_ = 0;
};

/// Refuses whatever would not come through exactly, apart from the rounding of a float.
class value_reader {
  public:
    explicit value_reader(scope &in) : in_(in) {}

    template <class T> T read(const scn_value &from) {
        auto value = T();
        read_into(from, value);
        return value;
    }

  private:
    static std::string_view text_in(const scn_value &from) {
        return {static_cast<const char *>(from.data), from.size};
    }

    static const scn_value &item(const scn_value &from, size_t at) {
        return static_cast<const scn_value *>(from.data)[at];
    }

    static bool is_keyed(const scn_value &from) {
        return from.kind == SCN_KIND_MAP || from.kind == SCN_KIND_STRUCT;
    }

    static bool is_named(const label &names, const scn_value &name) {
        if (name.kind != SCN_KIND_STRING) return false;
        for (const char *former : names.former)
            if (former && text_in(name) == former) return true;
        return text_in(name) == name_in(names);
    }

    template <class T> void read_into(const scn_value &from, T &out) {
        const scn_status status = convert(from, out);
        if (status == SCN_OK) return;
        char shown[80];
        scn_value_format(&from, shown, sizeof shown);
        fail(in_, status, type_name<T>() + " cannot hold " + shown);
    }

    static scn_status status_if(bool is_right_sort) {
        return is_right_sort ? SCN_OK : SCN_WRONG_TYPE;
    }

    template <class T> scn_status convert(const scn_value &from, T &out) {
        constexpr kind sort = kind_of<T>;
        if constexpr (sort == kind::converted) {
            out = adapter_of<T>::load(read<stored_of<T>>(from));
        } else if constexpr (sort == kind::boolean) {
            out = from.integer != 0;
            return status_if(from.kind == SCN_KIND_BOOL);
        } else if constexpr (sort == kind::number) {
            number_of<T> made = 0;
            const scn_status status = number(from, made);
            out = static_cast<T>(made);
            return status;
        } else if constexpr (sort == kind::vector) {
            std::memcpy(&out, read<floats_of<T>>(from).data(), sizeof out);
        } else if constexpr (sort == kind::enumeration) {
            return enumerator(from, out);
        } else if constexpr (sort == kind::entity) {
            out.id = from.kind == SCN_KIND_NULL ? 0 : static_cast<scn_id>(from.integer);
            return status_if(!out || from.kind == SCN_KIND_ENTITY || from.kind == SCN_KIND_INT);
        } else if constexpr (sort == kind::key) {
            if (from.kind != SCN_KIND_NULL && from.kind != SCN_KIND_ENTITY) return SCN_WRONG_TYPE;
            out = key_of(in_, read<entity>(from).id);
        } else if constexpr (sort == kind::string) {
            if (from.kind != SCN_KIND_STRING) return SCN_WRONG_TYPE;
            out.assign(static_cast<decltype(out.c_str())>(from.data), from.size);
        } else if constexpr (sort == kind::chars) {
            if (from.kind != SCN_KIND_STRING) return SCN_WRONG_TYPE;
            if (from.size >= sizeof out) return SCN_OUT_OF_RANGE;
            out[text_in(from).copy(out, from.size)] = '\0';
        } else if constexpr (sort == kind::optional) {
            out.reset();
            if (from.kind != SCN_KIND_NULL) read_into(from, optional_shape<T>::fill(out));
        } else if constexpr (sort == kind::none) {
            refuse<T>();
        } else {
            return nested(from, out);
        }
        return SCN_OK;
    }

    template <class T> static scn_status number(const scn_value &from, T &out) {
        const auto bits = static_cast<uint64_t>(from.integer);
        const bool is_real = from.kind == SCN_KIND_FLOAT || from.kind == SCN_KIND_FLOAT32;
        const bool is_unsigned = from.kind == SCN_KIND_UINT;
        if (!is_real && !is_unsigned && from.kind != SCN_KIND_INT) return SCN_WRONG_TYPE;
        if constexpr (std::is_floating_point_v<T>) {
            out = is_unsigned ? static_cast<T>(bits) : static_cast<T>(from.integer);
            if (is_real) out = static_cast<T>(from.real);
            return std::isinf(out) && !std::isinf(from.real) ? SCN_OUT_OF_RANGE : SCN_OK;
        } else {
            if (is_real && !(std::fabs(from.real) < 0x1p63 && std::fmod(from.real, 1) == 0))
                return SCN_OUT_OF_RANGE;
            const int64_t whole = is_real ? static_cast<int64_t>(from.real) : from.integer;
            out = static_cast<T>(whole);
            return (is_unsigned ? fits_in<T>(bits) : fits_in<T>(whole)) ? SCN_OK : SCN_OUT_OF_RANGE;
        }
    }

    template <class Enum> scn_status enumerator(const scn_value &from, Enum &out) {
        if (from.kind != SCN_KIND_STRING) {
            out = static_cast<Enum>(read<std::underlying_type_t<Enum>>(from));
            return SCN_OK;
        }
        for (const auto &each : description_of<Enum>.members) {
            if (!is_named(each.names, from)) continue;
            out = each.which;
            return SCN_OK;
        }
        return SCN_OUT_OF_RANGE;
    }

    template <class T> scn_status nested(const scn_value &from, T &out) {
        constexpr kind sort = kind_of<T>;
        const bool is_list = from.kind == SCN_KIND_LIST;
        if constexpr (sort == kind::structure) {
            if (!is_keyed(from)) return SCN_WRONG_TYPE;
            each_member(out, [&](const label &names, auto &each) {
                for (size_t at = 0; at < from.size; at++)
                    if (is_named(names, item(from, 2 * at)))
                        this->read_into(item(from, 2 * at + 1), each);
            });
        } else if constexpr (sort == kind::array) {
            if (!is_list || from.size != array_shape<T>::count) return SCN_WRONG_TYPE;
            for (size_t at = 0; at < from.size; at++) read_into(item(from, at), out[at]);
        } else if constexpr (sort == kind::map) {
            if (!is_list && !is_keyed(from)) return SCN_WRONG_TYPE;
            clear(out);
            for (size_t at = 0; at < from.size; at++) {
                auto entry = is_list ? read<entry_of<T>>(item(from, at))
                                     : entry_of<T>(read<map_key_of<T>>(item(from, 2 * at)),
                                                   read<element_of<T>>(item(from, 2 * at + 1)));
                adapter_of<T>::add(out, std::move(entry.first), std::move(entry.second));
            }
        } else {
            using element = element_of<T>;
            clear(out);
            if constexpr (is_byte<element>) {
                if (from.kind == SCN_KIND_BYTES) {
                    for (const char each : text_in(from))
                        adapter_of<T>::add(out, static_cast<element>(each));
                    return SCN_OK;
                }
            }
            if (!is_list) return SCN_WRONG_TYPE;
            for (size_t at = 0; at < from.size; at++)
                adapter_of<T>::add(out, read<element>(item(from, at)));
        }
        return SCN_OK;
    }

    scope &in_;
};

} // namespace scn::detail

#endif
