// Between a game's objects and encoded bytes ("Values" in docs/format.md). The game's thread spends
// a save here. A part of fixed size stands as it is, and any other after its size as a varint.
#ifndef SCENEDB_CPP_PACKING_HPP
#define SCENEDB_CPP_PACKING_HPP

#include "scenedb/cpp/kinds.hpp"
#include "scenedb/cpp/references.hpp"

#include <cstring>
#include <limits>

namespace scn::detail {

template <class T> constexpr size_t measure();

/// The stored size of every value of the type, or 0 if that varies.
template <class T> inline constexpr size_t fixed_size = measure<T>();

template <class... Members> constexpr size_t measure_together() {
    if (((fixed_size<Members> == 0) || ...)) return 0;
    return (fixed_size<Members> + ... + 0);
}

template <class... Members, class... Owners>
constexpr size_t measure_members(const std::tuple<member_info<Members Owners::*>...> &) {
    return measure_together<Members...>();
}

template <class T> constexpr size_t measure() {
    constexpr kind sort = kind_of<T>;
    if constexpr (sort == kind::converted) {
        return fixed_size<stored_of<T>>;
    } else if constexpr (sort == kind::structure && is_pair<T>) {
        return measure_together<plain<typename T::first_type>, plain<typename T::second_type>>();
    } else if constexpr (sort == kind::structure) {
        return measure_members(description_of<T>.members);
    } else if constexpr (sort == kind::array) {
        return array_shape<T>::count * fixed_size<typename array_shape<T>::element>;
    } else if constexpr (sort == kind::enumeration) {
        return sizeof(int32_t);
    } else if constexpr (sort == kind::entity || sort == kind::key) {
        return sizeof(scn_id);
    } else {
        const bool is_as_in_c = sort == kind::boolean || sort == kind::number ||
                                sort == kind::vector || sort == kind::chars;
        return is_as_in_c ? sizeof(T) : 0;
    }
}

template <class List>
using a_block_of_elements = std::enable_if_t<std::is_same_v<a_block<List>, element_of<List> &>>;

/// A list of numbers that lie side by side.
template <class List>
inline constexpr bool is_block = has<a_block_of_elements, List> &&
                                 (kind_of<element_of<List>> == kind::number);

/// A vector's elements need not be made elsewhere and moved.
template <class List>
inline constexpr bool is_built_in_place =
    std::is_same_v<List, std::vector<element_of<List>>> && !std::is_same_v<element_of<List>, bool>;

template <class To, class From> constexpr bool fits_in(From number) {
    if constexpr (std::is_signed_v<From>) {
        if (number < 0)
            return int64_t{number} >= static_cast<int64_t>((std::numeric_limits<To>::min)());
    }
    return static_cast<uint64_t>(number) <= static_cast<uint64_t>((std::numeric_limits<To>::max)());
}

/// Keeps its memory from one component to the next.
class packer {
  public:
    explicit packer(scope &in) : in_(in) {}

    /// The bytes last until the next call.
    template <class Component> scn_slice pack(const Component &component) {
        size_ = depth_ = 0;
        body(component);
        return {bytes_.data(), size_};
    }

  private:
    char *extend(size_t more) {
        if (more > bytes_.size() - size_) bytes_.resize(2 * (size_ + more));
        size_ += more;
        return bytes_.data() + (size_ - more);
    }

    void append(const void *data, size_t size) {
        if (size) std::memcpy(extend(size), data, size);
    }

    /// One byte was left for the size before `start`, and it needs more.
    void write_long_size(size_t start) {
        size_t size = size_ - start, more = 0;
        for (size_t rest = size >> 7; rest; rest >>= 7) more++;
        extend(more);
        std::memmove(&bytes_[start + more], &bytes_[start], size);
        for (size_t at = start - 1; size; size >>= 7)
            bytes_[at++] = static_cast<char>((size & 0x7F) | (size > 0x7F ? 0x80 : 0));
    }

    template <class T> void part(const T &value) {
        if constexpr (fixed_size<T> != 0) {
            body(value);
        } else {
            extend(1);
            const size_t start = size_;
            body(value);
            bytes_[start - 1] = static_cast<char>(size_ - start);
            if (size_ - start > 0x7F) write_long_size(start);
        }
    }

    template <class T> void body(const T &value) {
        constexpr kind sort = kind_of<T>;
        if constexpr (sort == kind::converted) {
            body<stored_of<T>>(adapter_of<T>::save(value));
        } else if constexpr (sort == kind::structure) {
            members(value);
        } else if constexpr (sort == kind::enumeration) {
            const auto number = static_cast<std::underlying_type_t<T>>(value);
            if (!fits_in<int32_t>(number))
                fail(in_, SCN_OUT_OF_RANGE,
                     std::to_string(number) + " is no member of " + type_name<T>());
            body(static_cast<int32_t>(number));
        } else if constexpr (sort == kind::entity) {
            body(value.id);
        } else if constexpr (sort == kind::key) {
            body(reference_to(in_, value));
        } else if constexpr (sort == kind::string) {
            const auto *text = reinterpret_cast<const char *>(value.c_str());
            append(text, whole_characters(text, value.size()));
        } else if constexpr (sort == kind::array) {
            for (const auto &each : value) part(each);
        } else if constexpr (sort == kind::list) {
            elements(value);
        } else if constexpr (sort == kind::map) {
            for (const auto &[name, each] : value) {
                const entry_view<T> entry(name, each);
                is_stored_as_map<T>() ? body(entry) : part(entry);
            }
        } else if constexpr (sort == kind::optional) {
            if (value) part(*value);
        } else if constexpr (sort != kind::none) {
            std::memcpy(extend(sizeof value), &value, sizeof value);
        }
    }

    template <class List> void elements(const List &all) {
        if constexpr (is_block<List>) {
            append(all.data(), all.size() * sizeof(element_of<List>));
        } else {
            for (const auto &each : all) part<element_of<List>>(each);
        }
    }

    /// The library has the exact limit of depth. This one only spares the stack.
    template <class T> void members(const T &object) {
        if (fixed_size<T> == 0 && ++depth_ > 2 * SCN_MAX_VALUE_DEPTH) {
            refuse_depth(type_name<T>);
        } else {
            each_member(object, [this](const label &, const auto &each) { this->part(each); });
        }
        if (fixed_size<T> == 0) depth_--;
    }

    void refuse_depth(std::string (*name)()) {
        fail(in_, SCN_LIMIT,
             name() + " nests past the limit of " + std::to_string(SCN_MAX_VALUE_DEPTH));
    }

    scope &in_;
    std::vector<char> bytes_;
    size_t size_ = 0, depth_ = 0;
};

/// It trusts the bytes, which the library has checked against the layout.
class unpacker {
  public:
    explicit unpacker(scope &in) : in_(in) {}

    /// Members that are not saved stay as they are.
    template <class Component> void unpack(scn_slice packed, Component &out) {
        const auto *start = static_cast<const char *>(packed.data);
        body({start, start + packed.count}, out);
    }

  private:
    struct span {
        const char *next, *end;
    };

    static size_t size_of(span bytes) { return static_cast<size_t>(bytes.end - bytes.next); }

    template <class T> static span take(span &from) {
        size_t size = fixed_size<T>;
        for (unsigned shift = 0, more = !fixed_size<T>; more; shift += 7) {
            const auto byte = static_cast<unsigned char>(*from.next++);
            size |= size_t{byte & 0x7FU} << shift;
            more = byte & 0x80U;
        }
        from.next += size;
        return {from.next - size, from.next};
    }

    template <class T> T next(span &from) {
        auto value = T();
        body(take<T>(from), value);
        return value;
    }

    template <class T> void body(span from, T &out) {
        constexpr kind sort = kind_of<T>;
        if constexpr (sort == kind::converted) {
            auto stored = stored_of<T>();
            body(from, stored);
            out = adapter_of<T>::load(std::move(stored));
        } else if constexpr (sort == kind::structure) {
            each_member(out, [&](const label &, auto &each) {
                this->body(take<std::remove_reference_t<decltype(each)>>(from), each);
            });
        } else if constexpr (sort == kind::boolean) {
            out = *from.next != 0;
        } else if constexpr (sort == kind::enumeration) {
            const auto number = next<int32_t>(from);
            if (!fits_in<std::underlying_type_t<T>>(number))
                fail(in_, SCN_OUT_OF_RANGE,
                     "the save has a member that " + type_name<T>() + " has no room for");
            out = static_cast<T>(number);
        } else if constexpr (sort == kind::entity) {
            out.id = next<scn_id>(from);
        } else if constexpr (sort == kind::key) {
            out = key_of(in_, next<scn_id>(from));
        } else if constexpr (sort == kind::string) {
            out.assign(reinterpret_cast<decltype(out.c_str())>(from.next), size_of(from));
        } else if constexpr (sort == kind::array) {
            for (auto &each : out) body(take<typename array_shape<T>::element>(from), each);
        } else if constexpr (sort == kind::list) {
            elements(from, out);
        } else if constexpr (sort == kind::map) {
            for (clear(out); size_of(from);) {
                span entry = is_stored_as_map<T>() ? span() : take<entry_of<T>>(from);
                span &parts = is_stored_as_map<T>() ? from : entry;
                auto name = next<map_key_of<T>>(parts);
                adapter_of<T>::add(out, std::move(name), next<element_of<T>>(parts));
            }
        } else if constexpr (sort == kind::optional) {
            using shape = optional_shape<T>;
            out.reset();
            if (size_of(from)) body(take<typename shape::element>(from), shape::fill(out));
        } else if constexpr (sort != kind::none) {
            std::memcpy(&out, from.next, sizeof out);
        }
    }

    template <class List> void elements(span from, List &out) {
        using element = element_of<List>;
        clear(out);
        if constexpr (is_block<List>) {
            out.resize(size_of(from) / sizeof(element));
            if (size_of(from)) std::memcpy(out.data(), from.next, size_of(from));
        } else {
            if constexpr (has<a_reserve, List>) {
                size_t count = 0;
                for (span rest = from; size_of(rest); count++) take<element>(rest);
                out.reserve(count);
            }
            while (size_of(from)) {
                if constexpr (is_built_in_place<List>) {
                    body(take<element>(from), out.emplace_back());
                } else {
                    adapter_of<List>::add(out, next<element>(from));
                }
            }
        }
    }

    scope &in_;
};

} // namespace scn::detail

#endif
