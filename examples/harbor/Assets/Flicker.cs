public class Flicker : UnityEngine.MonoBehaviour
{
    public float speed;
    public UnityEngine.Light target;
}
