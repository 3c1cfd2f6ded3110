"""What every screen of the meeting must pass."""

UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, button, a")]
  .filter((one) => one.offsetParent)
  .filter((one) => !(one.labels?.length || one.ariaLabel || one.textContent.trim()))
  .map((one) => one.outerHTML)"""
# WCAG 2's contrast ratio, which must be 4.5 for text.
FAINT = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (c) => (c <= 10.31 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (one) => {
    const colour = channels(getComputedStyle(one).backgroundColor);
    return colour[3] === 0 ? behind(one.parentElement) : colour;
  };
  return [...document.querySelectorAll("body *")]
    .filter((one) => one.offsetParent && [...one.childNodes].some((n) => n.nodeValue?.trim()))
    .filter((one) => {
      const [a, b] = [channels(getComputedStyle(one).color), behind(one)].map(light);
      return Math.max(a / b, b / a) < 4.5;
    })
    .map((one) => one.outerHTML.slice(0, 100));
}"""


def assert_usable(page):
    """Check labels, both themes' contrast, a phone's width, and that print drops only controls."""
    assert page.evaluate(UNLABELLED) == []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        assert page.evaluate(FAINT) == []
    size = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator(".tabs").bounding_box()["height"] < 640 / 7
    page.set_viewport_size(size)
    if page.context.browser.browser_type.name == "chromium":
        read = page.locator(":is(h1, td, .passage, .ruling, .choices, img):visible")
        on_screen = read.count()
        page.emulate_media(media="print")
        assert read.count() == on_screen
        assert page.locator("button:visible, .tabs:visible").count() == 0
        page.emulate_media(media="screen")
