using System;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>Why a call failed. The numbers are those of scn_status.</summary>
    public enum Status
    {
        Ok = 0,
        Done = 1,
        NotFound = 2,
        Exists = 3,
        Invalid = 4,
        Misuse = 5,
        Syntax = 6,
        WrongType = 7,
        OutOfRange = 8,
        Limit = 9,
        Cycle = 10,
        SplitsGroup = 11,
        OrphansChild = 12,
        Ambiguous = 13,
        Busy = 14,
        Conflict = 15,
        ReadOnly = 16,
        Cancelled = 17,
        Timeout = 18,
        QueueFull = 19,
        NoMemory = 20,
        Io = 21,
        DiskFull = 22,
        FileFull = 23,
        NoFile = 24,
        NotADatabase = 25,
        Damaged = 26,
        NewerFormat = 27,
        FileMoved = 28,
        BadInput = 29,
        Unsupported = 30,
        KeyNeeded = 31,
        WrongKey = 32,
        NotSealed = 33,
    }

    /// <summary>A refusal or a failure, with a message that names the cause.</summary>
    public sealed class SceneDbException : Exception
    {
        public Status Status { get; }

        /// <summary>Where in a statement the fault starts, in UTF-8 bytes; else -1.</summary>
        public int Offset { get; }

        /// <summary>The same failure, of a statement that starts later in a text.</summary>
        internal SceneDbException From(int start) => Offset < 0 ? this : new SceneDbException(Status, Message, start + Offset, InnerException);

        internal SceneDbException(Status status, string message, int offset, Exception cause)
            : base(message, cause)
        {
            Status = status;
            Offset = offset;
        }
    }

    static unsafe class Errors
    {
        public static void Check(Status status, ref scn_error error, Exception cause = null)
        {
            if (status == Status.Ok) return;
            fixed (scn_error* detail = &error) throw From(status, (IntPtr)detail, cause);
        }

        public static SceneDbException Make(Status status, string message) => new SceneDbException(status, message, -1, null);

        public static SceneDbException From(Status status, IntPtr error, Exception cause = null)
        {
            var detail = (scn_error*)error;
            return new SceneDbException(status, Text.Read((IntPtr)detail->message), detail->offset, cause);
        }
    }
}
