cimport cython


@cython.final
cdef class TokenCache:
    cdef object decode_token  # Computes a token's value from its text.
    cdef list keys  # The bytes of the token in each slot.
    cdef list values  # The decoded value in each slot.

    cdef object get(self, const unsigned char* start, Py_ssize_t length)


@cython.final
cdef class Scanner:
    cdef str source  # Keeps `text` alive.
    cdef const unsigned char* text  # The UTF-8 bytes of `source`, followed by a zero byte.
    cdef Py_ssize_t size  # The length of `text`, in bytes.
    cdef Py_ssize_t position  # The offset of the next unread byte.
    cdef Py_ssize_t token_start  # The offset of the latest token, for error locations.

    cdef int start(self, str source) except -1
    cdef unsigned char peek(self) noexcept
    cdef bint accept(self, unsigned char expected) noexcept
    cdef void skip_line(self) noexcept
    cdef void skip_comments(self) noexcept
    cdef int skip_string(self) except -1
    cdef Py_ssize_t measure_span(self) noexcept
    cdef int skip_surface(self) except -1
    cdef object read_word(self, TokenCache cache)
    cdef object read_value(self, TokenCache cache)
    cdef object read_predicate(self, TokenCache cache)
    cdef object read_bracketed(self, TokenCache cache)
    cdef object build_error(self, str message)
    cdef object build_unexpected_token_error(self, str expectation)
