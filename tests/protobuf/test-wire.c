#include "lull-encode.h"

#define WIRE(literal) lull_wire_new (literal, sizeof (literal) - 1)

/* The bytes are spelled out from the encoding's rules, so that the reader is not only compared with the tests' own
 * writer. */
static void
test_fields (void)
{
  LullWire wire = WIRE ("\x08\x96\x01"
                        "\x12\x02hi"
                        "\x1a\x02\x08\x03"
                        "\x20\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"
                        "\x29\x00\x00\x00\x00\x00\x00\xf8\x3f"
                        "\x35\x00\x00\x20\x40"
                        "\x08\x07");
  g_autofree char *text = lull_wire_find_text (wire, 2);
  LullWireField field;

  g_assert_cmpstr (text, ==, "hi");
  g_assert_cmpuint (lull_wire_find_varint (wire, 1, 0), ==, 7);
  g_assert_cmpuint (lull_wire_find_varint (wire, 2, 99), ==, 99);
  g_assert_cmpuint (lull_wire_find_varint (lull_wire_find_message (wire, 3), 1, 0), ==, 3);
  g_assert_cmpint ((gint64) lull_wire_find_varint (wire, 4, 0), ==, -2);
  g_assert_true (lull_wire_find (wire, 5, LULL_WIRE_FIXED64, &field));
  g_assert_cmpfloat (lull_wire_real (&field), ==, 1.5);
  g_assert_true (lull_wire_find (wire, 6, LULL_WIRE_FIXED32, &field));
  g_assert_cmpfloat (lull_wire_real (&field), ==, 2.5);
  g_assert_true (lull_wire_next (&wire, &field));
  g_assert_cmpuint (field.value, ==, 150);
}

static void
test_round_trip (void)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  LullWireField field;
  LullWire wire;

  for (guint bit = 0; bit < 64; bit++)
    lull_encode_number (bytes, LULL_WIRE_LAST_FIELD >> (bit % 29), G_MAXUINT64 >> bit);
  wire = lull_wire_new (bytes->data, bytes->len);
  for (guint bit = 0; bit < 64; bit++)
    {
      g_assert_true (lull_wire_next (&wire, &field));
      g_assert_true (lull_wire_is (&field, LULL_WIRE_LAST_FIELD >> (bit % 29), LULL_WIRE_VARINT));
      g_assert_cmpuint (field.value, ==, G_MAXUINT64 >> bit);
    }
  g_assert_false (lull_wire_next (&wire, &field));
  g_assert_false (wire.damaged);
}

static void
test_damage (void)
{
  LullWire cases[] = {
    WIRE ("\x08"),                                             /* no value */
    WIRE ("\x08\x80"),                                         /* half a varint */
    WIRE ("\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"), /* eleven bytes */
    WIRE ("\x00\x00"),                                         /* field 0 */
    WIRE ("\x80\x80\x80\x80\x10\x00"),                         /* field 2^29 */
    WIRE ("\x0b\x0c"),                                         /* a group */
    WIRE ("\x09\x01\x02\x03\x04\x05\x06\x07"),                 /* seven of eight bytes */
    WIRE ("\x0a\x03hi"),                                       /* two of three bytes */
    WIRE ("\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"),     /* a length that wraps a pointer */
  };
  LullWireField field;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_assert_false (lull_wire_next (&cases[i], &field));
      g_assert_true (cases[i].damaged);
      g_assert_cmpuint (lull_wire_left (&cases[i]), ==, 0);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/wire/fields", test_fields);
  g_test_add_func ("/wire/round-trip", test_round_trip);
  g_test_add_func ("/wire/damage", test_damage);
  return g_test_run ();
}
