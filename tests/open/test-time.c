#include "lull-test.h"
#include "model/lull-time.h"

static void
test_parse (void)
{
  static const struct
  {
    const char *text;
    gint64 time_ns;
  } cases[] = {
    { "116.27s", 116270000000 },
    { "116.27", 116270000000 },
    { "116,27 s", 116270000000 },
    { " 116.27 Seconds\r\n", 116270000000 },
    { "1:56.27", 116270000000 },
    { "1:56,270", 116270000000 },
    { "00:01:56.27", 116270000000 },
    { "1m56.27s", 116270000000 },
    { "1 min 56.27 s", 116270000000 },
    { "116s +270ms", 116270000000 },
    { "１１６．２７秒", 116270000000 },
    { "250 ms", 250000000 },
    { "250\u00a0MS", 250000000 },
    { ".25s", 250000000 },
    { "0,250 s", 250000000 },
    { "2.5e-1", 250000000 },
    { "40us", 40000 },
    { "40\u00b5s", 40000 },
    { "40\u03bcs", 40000 },
    { "+40 usec", 40000 },
    { "-3ms", -3000000 },
    { "\u22121:00", -60000000000 },
    { "1.500 s", 1500000000 },
    { "1,234,567 ns", 1234567 },
    { "1 234 567ns", 1234567 },
    { "1.234.567 ns", 1234567 },
    { "1,234.5 us", 1234500 },
    { "1.234,5 us", 1234500 },
    { "1.5h", 5400000000000 },
    { "0", 0 },
    { "1613544120.123456789 s", 1613544120123456789 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      gint64 time_ns = -1;

      lull_time_parse (cases[i].text, &time_ns, &error);
      g_assert_no_error (error);
      g_assert_cmpint (time_ns, ==, cases[i].time_ns);
    }
}

static void
test_refuse (void)
{
  static const char *const texts[] = {
    "",   " ",     "s",    "-",       "--1", "abc",  "1 fortnight", "1..2",        "1:75", "1:2:3:4",  "1.5:00",
    "1:", "1ms1s", "1s 5", "1:00 ms", "nan", "0x10", "1e99",        "5000000000s", "\xff", "1,500 ms", "1s-",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (GError) error = NULL;
      gint64 time_ns;

      g_test_message ("%s", texts[i][0] != '\xff' ? texts[i] : "");
      g_assert_false (lull_time_parse (texts[i], &time_ns, &error));
      g_assert_error (error, LULL_ERROR, LULL_ERROR_USAGE);
    }
}

static void
test_format (void)
{
  static const struct
  {
    gint64 value_ns;
    gint64 resolution_ns; /* 0 for a duration */
    const char *text;
  } cases[] = {
    { 0, 0, "0 ns" },
    { 999, 0, "999 ns" },
    { 1000, 0, "1.00 µs" },
    { 99950, 0, "100 µs" },
    { 999500, 0, "1.00 ms" },
    { -218400000, 0, "-218 ms" },
    { 1304000000, 0, "1.30 s" },
    { 60250000000, 0, "60.3 s" },
    { 7200000000000, 0, "7200 s" },
    { G_MININT64, 0, "-9223372037 s" },
    { 1094400000, LULL_MS, "1.094 s" },
    { 1004400000, 5 * LULL_MS, "1.004 s" },
    { 1999900000, 100 * LULL_MS, "2.0 s" },
    { -400, LULL_MS, "0.000 s" },
    { -1, 1, "-0.000000001 s" },
    { 120000000000, 60 * LULL_SECOND, "120 s" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      LullShortText result = cases[i].resolution_ns == 0 ? lull_format_duration (cases[i].value_ns)
                                                         : lull_format_time (cases[i].value_ns, cases[i].resolution_ns);

      g_assert_cmpstr (result.text, ==, cases[i].text);
    }
}

static void
test_round_trip (void)
{
  for (guint i = 0; i < 10000; i++)
    {
      gint64 time_ns = (gint64) g_test_rand_int () * g_test_rand_int_range (1, 1 << g_test_rand_int_range (1, 30));
      LullShortText text = lull_format_time (time_ns, 1);
      gint64 read_ns;

      g_assert_true (lull_time_parse (text.text, &read_ns, NULL));
      g_assert_cmpint (read_ns, ==, time_ns);
    }
}

int
main (int argc, char **argv)
{
  lull_test_init (&argc, &argv);
  g_test_add_func ("/time/parse", test_parse);
  g_test_add_func ("/time/refuse", test_refuse);
  g_test_add_func ("/time/format", test_format);
  g_test_add_func ("/time/round-trip", test_round_trip);
  return g_test_run ();
}
