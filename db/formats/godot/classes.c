/* The family of each of the engine's classes. */
#include "db/formats/godot/space.h"

/* Classes whose names do not end in their family's "2D" or "3D", between spaces. */
static const char classes_2d[] =
    " AnimatedSprite BackBufferCopy CanvasGroup CanvasModulate NavigationPolygonInstance"
    " ParallaxLayer Sprite TileMap TileMapLayer TouchScreenButton YSort ";

static const char classes_3d[] =
    /* Godot 4 */
    " Decal FogVolume GridMap LightmapGI LightmapProbe ReflectionProbe RootMotionView VoxelGI"
    /* Godot 3 */
    " Area BakedLightmap BoneAttachment Camera ClippedCamera CollisionPolygon CollisionShape"
    " ConeTwistJoint CPUParticles DirectionalLight Generic6DOFJoint GIProbe HingeJoint"
    " ImmediateGeometry InterpolatedCamera KinematicBody Listener LOD MergeGroup MeshInstance"
    " MultiMeshInstance Navigation NavigationMeshInstance Occluder OmniLight Particles Path"
    " PathFollow PhysicalBone PinJoint Portal ProximityGroup RayCast RemoteTransform RigidBody Room"
    " RoomGroup RoomManager ShapeCast Skeleton SliderJoint SoftBody Spatial SpotLight SpringArm"
    " StaticBody VehicleBody VehicleWheel VisibilityEnabler VisibilityNotifier VisualInstance ";

/* Of Godot 3 and 4, without those that end in "Container". Popups and dialogs are left out, because
 * they inherit no transform. */
static const char controls[] =
    " BaseButton Button CheckBox CheckButton CodeEdit ColorPicker ColorPickerButton ColorRect"
    " Control GraphEdit GraphElement GraphFrame GraphNode HScrollBar HSeparator HSlider ItemList"
    " Label LineEdit LinkButton MenuBar MenuButton NinePatchRect OptionButton Panel ProgressBar"
    " Range ReferenceRect RichTextLabel SpinBox TabBar Tabs TextEdit TextureButton TextureProgress"
    " TextureProgressBar TextureRect ToolButton Tree VideoPlayer VideoStreamPlayer VScrollBar"
    " VSeparator VSlider ";

static bool ends_with(const char *type, size_t size, const char *suffix) {
    return size >= strlen(suffix) && !strcmp(type + size - strlen(suffix), suffix);
}

static bool is_listed(const char *list, const char *type, size_t size) {
    for (const char *at = list; (at = strstr(at + 1, type));) {
        if (at[-1] == ' ' && at[size] == ' ') return true;
    }
    return false;
}

sdb_godot_family sdb_godot_class_family(const char *type) {
    size_t size = strlen(type);
    if (size < 2 || sdb_starts_with(type, size, "NavigationAgent")) return SDB_GODOT_PLAIN;
    if (ends_with(type, size, "2D")) return SDB_GODOT_2D;
    if (ends_with(type, size, "3D") || sdb_starts_with(type, size, "CSG") ||
        sdb_starts_with(type, size, "ARVR") || sdb_starts_with(type, size, "OpenXR") ||
        is_listed(classes_3d, type, size))
        return SDB_GODOT_3D;
    if (is_listed(classes_2d, type, size)) return SDB_GODOT_2D;
    if (ends_with(type, size, "Container") || is_listed(controls, type, size))
        return SDB_GODOT_CONTROL;
    return SDB_GODOT_PLAIN;
}
