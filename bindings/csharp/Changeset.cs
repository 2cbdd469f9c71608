using System;
using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    /// <summary>
    /// What some commits did, with the old and the new values. It belongs to no database and never changes, so
    /// many threads may use it at once.
    /// </summary>
    public sealed unsafe class Changeset : IDisposable
    {
        internal readonly ChangesetHandle Handle;

        internal Changeset(ChangesetHandle handle) { Handle = handle; }

        public bool IsEmpty => C.scn_changeset_is_empty(Handle) != 0;

        /// <summary>The changeset that takes this one back.</summary>
        public Changeset Inverse()
        {
            Errors.Check(C.scn_changeset_inverse(Handle, out ChangesetHandle inverse, out scn_error error), ref error);
            return new Changeset(inverse);
        }

        /// <summary>One changeset that does what these do in turn.</summary>
        public static Changeset Combine(params Changeset[] changesets)
        {
            using (var scratch = new Scratch())
            {
                IntPtr all = scratch.Copy(changesets.Select(each => scratch.Hold(each.Handle)).ToArray());
                Errors.Check(C.scn_changeset_combine(all, (UIntPtr)changesets.Length, out ChangesetHandle combined, out scn_error error), ref error);
                return new Changeset(combined);
            }
        }

        /// <summary>To store or to send. Every later release reads them.</summary>
        public byte[] ToBytes()
        {
            IntPtr data = C.scn_changeset_bytes(Handle, out UIntPtr size);
            byte[] copy = new Span<byte>((void*)data, checked((int)size)).ToArray();
            GC.KeepAlive(Handle);
            return copy;
        }

        public static Changeset FromBytes(ReadOnlySpan<byte> bytes)
        {
            Errors.Check(C.scn_changeset_from_bytes(ref First(bytes), (UIntPtr)bytes.Length, out ChangesetHandle read, out scn_error error), ref error);
            return new Changeset(read);
        }

        /// <summary>Types and metadata, then entities by id.</summary>
        public IReadOnlyList<Difference> GetDifferences()
        {
            using (var scratch = new Scratch())
            {
                scratch.Hold(Handle);
                Errors.Check(C.scn_listing_open(Handle, out ListingHandle listing, out scn_error error), ref error);
                return ReadAll(listing);
            }
        }

        static List<Difference> ReadAll(ListingHandle listing)
        {
            using (listing)
            {
                var all = new List<Difference>();
                while (true)
                {
                    Status status = C.scn_listing_next(listing, out IntPtr next, out scn_error error);
                    if (status == Status.Done) return all;
                    Errors.Check(status, ref error);
                    all.Add(new Difference(next));
                }
            }
        }

        public void Dispose() => Handle.Dispose();
    }
}
