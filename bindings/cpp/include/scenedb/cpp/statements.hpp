// Preparing statements, and giving their $parameters values by position.
#ifndef SCENEDB_CPP_STATEMENTS_HPP
#define SCENEDB_CPP_STATEMENTS_HPP

#include "scenedb/cpp/values.hpp"

namespace scn::detail {

/// Some statements or one selector. All are parsed before the first one runs.
class script {
  public:
    enum sort { statements, selector };

    template <class... Values>
    script(scope &in, sort what, const char *source, const Values &...values)
        : in_(in), maker_(in) {
        if (prepare(what, source)) bind({maker_.make(values)...});
    }

    const scn_query *first() const { return steps_.front().query.get(); }
    const std::vector<scn_named_value> &parameters() const { return parameters_; }

    /// Stops at the first failure. Gives the last statement's rows, and counts all changes.
    owned<scn_rows> run(uint64_t &changed) {
        owned<scn_rows> rows;
        for (size_t at = 0; at < steps_.size() && in_.failure; at++) {
            const scn_status status = scn_query_run(in_.txn, steps_[at].query.get(), 0, into(rows));
            if (accept(status, *scn_txn_error(in_.txn), steps_[at].start))
                changed += scn_rows_changed(rows.get());
        }
        return rows;
    }

  private:
    struct step {
        owned<scn_query> query;
        size_t start; // in the source
    };

    bool accept(scn_status status, const scn_error &cause, size_t start) {
        if (status != SCN_OK && in_.failure)
            in_.failure = result(status, cause.message,
                                 cause.offset < 0 ? -1 : cause.offset + static_cast<int>(start));
        return status == SCN_OK;
    }

    bool prepare(sort what, const char *source) {
        scn_error cause;
        for (size_t start = 0, used = 0; what == statements || steps_.empty(); start += used) {
            owned<scn_query> query;
            const scn_status status =
                what == selector ? scn_query_prepare_selector(source, into(query), nullptr, &cause)
                                 : scn_query_prepare(source + start, into(query), &used, &cause);
            if (status == SCN_DONE) break;
            if (!accept(status, cause, start)) return false;
            steps_.push_back({std::move(query), start});
        }
        return true;
    }

    /// The name's position, which it gets when it first appears.
    size_t position_of(const char *name) {
        for (size_t at = 0; at < parameters_.size(); at++)
            if (std::string_view(parameters_[at].name) == name) return at;
        parameters_.push_back({name, {}});
        return parameters_.size() - 1;
    }

    void bind(const std::vector<scn_value> &values) {
        scn_error cause;
        for (const step &each : steps_) {
            std::vector<const char *> names(scn_query_parameters(each.query.get(), nullptr, 0));
            scn_query_parameters(each.query.get(), names.data(), names.size());
            for (const char *name : names) {
                const size_t at = position_of(name);
                if (at >= values.size()) {
                    fail(in_, SCN_INVALID, std::string("no value was given for $") + name);
                    return;
                }
                parameters_[at].value = values[at];
                accept(scn_query_bind(each.query.get(), name, &values[at], &cause), cause, 0);
            }
        }
        if (values.size() > parameters_.size())
            fail(in_, SCN_INVALID,
                 "there are more values (" + std::to_string(values.size()) +
                     ") than $parameters (" + std::to_string(parameters_.size()) + ')');
    }

    scope &in_;
    value_maker maker_;
    std::vector<step> steps_;
    std::vector<scn_named_value> parameters_;
};

template <class... Columns, size_t... At>
std::tuple<Columns...> read_row(scope &in, const scn_value *row, std::index_sequence<At...>) {
    return {value_reader(in).read<Columns>(row[At])...};
}

/// Calls `take` with a tuple for each row.
template <class... Columns, class Take> void read_rows(scope &in, script &from, Take take) {
    uint64_t changed = 0;
    const owned<scn_rows> rows = from.run(changed);
    if (!in.failure) return;
    const size_t count = scn_rows_column_count(rows.get());
    if (count != sizeof...(Columns))
        fail(in, SCN_INVALID,
             "the statement has " + std::to_string(count) + " columns, not " +
                 std::to_string(sizeof...(Columns)));
    scn_error cause;
    for (const scn_value *row = nullptr; in.failure;) {
        const scn_status status = scn_rows_next(rows.get(), &row, &cause);
        if (status == SCN_DONE) break;
        in.failure = result_of(status, cause);
        if (in.failure) take(read_row<Columns...>(in, row, std::index_sequence_for<Columns...>()));
    }
}

} // namespace scn::detail

#endif
