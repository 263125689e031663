/** A shell link's header size and class identifier. */
export const LINK_MAGIC = "L\0\0\0\x01\x14\x02\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";
