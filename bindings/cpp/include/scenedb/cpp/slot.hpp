// Where a saved copy is.
#ifndef SCENEDB_CPP_SLOT_HPP
#define SCENEDB_CPP_SLOT_HPP

#include "scenedb/cpp/entity.hpp"
#include "scenedb/cpp/result.hpp"

#include <array>
#include <vector>

namespace scn {

/// Choose its bytes at random; a password will not do.
using seal_key = std::array<uint8_t, SCN_SEAL_KEY_SIZE>;

/// A save: a path, or bytes to read. Bytes and keys are borrowed, and must outlast the slot.
class slot {
  public:
    template <class Path, std::enable_if_t<std::is_convertible_v<const Path &, text>> * = nullptr>
    slot(const Path &path) : path_(path) {}
    slot(const void *data, size_t size) : data_(data ? data : ""), size_(size) {}
    slot(const std::vector<uint8_t> &bytes) : slot(bytes.data(), bytes.size()) {}

    /// To be written compressed. Reading takes both kinds anyway.
    [[nodiscard]] slot packed() const {
        slot changed = *this;
        changed.is_packed_ = true;
        return changed;
    }

    /// Packed, encrypted and authenticated. Reading then refuses a save that is not sealed.
    [[nodiscard]] slot sealed(const seal_key &key) const {
        slot changed = packed();
        changed.key_ = key.data();
        return changed;
    }
    slot sealed(seal_key &&) const = delete;

    /// To be written with the stored history, if the database keeps one.
    [[nodiscard]] slot with_history() const {
        slot changed = *this;
        changed.has_history_ = true;
        return changed;
    }

    /// For the C API. Each points into the slot. Bytes make no target, and a save refuses them.
    scn_source source() const {
        auto made = detail::c_options<scn_source>();
        made.path = data_ ? nullptr : path_.c_str();
        made.data = data_;
        made.size = size_;
        made.seal_key = key_;
        return made;
    }

    scn_target target() const {
        auto made = detail::c_options<scn_target>();
        made.path = data_ ? nullptr : path_.c_str();
        made.packed = is_packed_;
        made.with_history = has_history_;
        made.seal_key = key_;
        return made;
    }

  private:
    text path_;
    const void *data_ = nullptr;
    size_t size_ = 0;
    const uint8_t *key_ = nullptr;
    bool is_packed_ = false, has_history_ = false;
};

namespace detail {

struct buffer_closer {
    void operator()(scn_buffer *buffer) const {
        scn_buffer_free(buffer);
        delete buffer;
    }
};

/// A target for a save as bytes. The buffer stays in place when this moves.
class memory_target {
  public:
    scn_target target(const seal_key *key) {
        buffer_.reset(new scn_buffer());
        auto made = c_options<scn_target>();
        made.buffer = buffer_.get();
        made.seal_key = key ? key->data() : nullptr;
        return made;
    }

    std::vector<uint8_t> bytes() const {
        if (!buffer_) return {};
        const auto *first = static_cast<const uint8_t *>(buffer_->data);
        return {first, first + buffer_->size};
    }

  private:
    std::unique_ptr<scn_buffer, buffer_closer> buffer_;
};

} // namespace detail
} // namespace scn

#endif
