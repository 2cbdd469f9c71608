// scenedb for C++17: a game's own types, saved and loaded through the C API. See docs/cpp.md.
//
// The headers in scenedb/cpp/ are the reference; include them only through this one. What is in
// scn::detail or starts with SCN_DETAIL is not for programs.
//
// Failures  A failure throws scn::error. In a program built without exceptions, or with
//           SCN_NO_EXCEPTIONS, it comes back instead as a scn::result or as the outcome() of the
//           handle that was used or made. All of a program's files must choose alike.
// Handles   Each ends itself, can be moved, and keeps what it was made from open. handle() gives
//           the C handle, which stays owned by the object.
// Threads   As in scenedb/base.h: a database from many at once, the rest from one at a time.
#ifndef SCENEDB_HPP
#define SCENEDB_HPP

#include "scenedb/cpp/database.hpp"
#include "scenedb/cpp/macros.hpp"

#endif
