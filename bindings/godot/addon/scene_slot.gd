class_name SceneSlot
extends RefCounted
## What a load menu shows of a save. See [method SceneSaver.list_slots].

## What to give [method SceneSaver.load_slot].
var name := ""
var path := ""
## When it was saved, as [method Time.get_unix_time_from_system] gives it.
var time := 0.0
## Null if it has none.
var thumbnail: Texture2D
## What was given to [method SceneSaver.save_slot].
var meta := {}
## The scene that was being played.
var scene := ""
## Why it cannot be read, or [code]""[/code]. Only a load finds all damage.
var error := ""
