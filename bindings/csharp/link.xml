<!-- What Unity's code stripping must keep, because it is reached by reflection. -->
<linker>
  <!-- Name each assembly that has types which the game saves. -->
  <assembly fullname="Assembly-CSharp" preserve="all" />
  <assembly fullname="SceneDb" preserve="all" />
  <assembly fullname="mscorlib">
    <namespace fullname="System.Collections.Generic" preserve="all" />
  </assembly>
  <assembly fullname="System">
    <namespace fullname="System.Collections.Generic" preserve="all" />
  </assembly>
  <assembly fullname="System.Core">
    <namespace fullname="System.Collections.Generic" preserve="all" />
  </assembly>
</linker>
