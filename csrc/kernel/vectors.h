/* Vector types of VECTOR_BYTES bytes, in the extension that GCC and Clang share.
 * They may sit at any address that their elements may. */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes are numbered from the low end");

#define VECTOR_OF(element, name) \
    typedef element name __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(element))))
VECTOR_OF(int8_t, i8s);
VECTOR_OF(int16_t, i16s);
VECTOR_OF(uint16_t, u16s);
VECTOR_OF(int32_t, i32s);
VECTOR_OF(uint32_t, u32s);
VECTOR_OF(int64_t, i64s);
VECTOR_OF(uint64_t, u64s);
VECTOR_OF(float, floats);
#undef VECTOR_OF

/* The vector of `type` that begins at `address`, to read or to assign. */
#define AT(type, address) (*(type *)(address))
#define BYTES(address) AT(i8s, address)
