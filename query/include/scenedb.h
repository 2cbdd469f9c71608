/* The whole scenedb API. Start with scenedb/base.h, whose rules apply to every call. */
#ifndef SCENEDB_H
#define SCENEDB_H

#include "scenedb/allocator.h"
#include "scenedb/base.h"
#include "scenedb/batch.h"
#include "scenedb/change.h"
#include "scenedb/changeset.h"
#include "scenedb/component.h"
#include "scenedb/database.h"
#include "scenedb/entity.h"
#include "scenedb/follow.h"
#include "scenedb/formats.h"
#include "scenedb/group.h"
#include "scenedb/history.h"
#include "scenedb/live.h"
#include "scenedb/maths.h"
#include "scenedb/merge.h"
#include "scenedb/query.h"
#include "scenedb/runtime.h"
#include "scenedb/salvage.h"
#include "scenedb/sanitize.h"
#include "scenedb/save.h"
#include "scenedb/sql.h"
#include "scenedb/stream.h"
#include "scenedb/tag.h"
#include "scenedb/transform.h"
#include "scenedb/types.h"
#include "scenedb/undo.h"
#include "scenedb/value.h"
#include "scenedb/world.h"

#endif
