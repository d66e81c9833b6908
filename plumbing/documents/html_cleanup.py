"""Takes out of a page what a visitor does not read as its content, and ties folded panels to their labels.

trafilatura is not used, since it looks for one article. On a page of prices it keeps struck and hidden ones, parts
cents from their price, and loses the shape of tables.
"""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from plumbing.documents.headings import is_question
from plumbing.documents.passages import PRICE

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
LABEL = "data-roteiro-label"  # Put on a panel: the text of whatever opens it.

_EMBEDDED = ("svg", "iframe", "object", "video", "audio", "canvas", "select", "textarea", "datalist")
_NEVER_TEXT = (*_EMBEDDED, "head", "title", "script", "style", "noscript", "template", "nav", "del", "s", "strike")
_NEVER_CLASSES = re.compile(
    r"(?:^| )(?:sr-only|visually-?hidden|screen-reader-text|skip-link|swiper-slide-duplicate|slick-cloned"
    r"|elementor-hidden-desktop|elementor-tab-mobile-title|material-(?:icons|symbols)\S*"
    r"|comments-area|breadcrumbs?|navbar-toggler?|sharedaddy|(?:social-)?shar(?:e|ing)-(?:buttons|icons|links))(?: |$)"
    r"|line-through|strikethrough|(?:old|original|was)[-_]*price|price[-_]*(?:old|was|compare)|compare[-_]at"
    r"|preco[-_]*(?:antigo|de\b)|riscado"
)
_NEVER_IDS = ("WIX_ADS", "SCROLL_TO_TOP", "SCROLL_TO_BOTTOM")
_STRUCK_RULE = re.compile(r"(?:^|(?<=[},]))\s*\.([\w-]+)\s*\{[^{}]{0,500}line-through")
_HIDING_CLASS = re.compile(r"(?:^| )(?:hidden|d-none|hide|is-hidden)(?: |$)")
_SHOWN_WHEN_WIDE = re.compile(r"d-(?:sm|md|lg|xl)-(?!none)|(?:sm|md|lg|xl):(?:block|flex|grid|inline|table)")
_PANEL = re.compile(r"accordion|acordeon|faq|collaps|answer|resposta|panel|\btabs?\b|toggle|slide|spoiler")
_BANNER = re.compile(r"cookie|consent|lgpd|gdpr|onetrust|cmplz|cky-|dialog")
_FRAME = re.compile(
    r"(?:^| )(?:(?:site|page|main)[-_])?(?:footer|rodape|header|top-?bar)(?: |$)|location-(?:foot|head)er"
)
_READ_MORE = re.compile(r"(?:leia|saiba|ver|veja|mostrar|read|show|see|leer) (?:mais|more|más|resposta|answer)", re.I)


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def names_of(element: HtmlElement | None) -> str:
    return "" if element is None else " ".join(element.get(name, "") for name in ("class", "id", "role")).lower()


def clean_page(root: HtmlElement) -> list[HtmlElement]:
    """Returns the site's headers and footers, which it takes out too."""
    struck = {name for style in root.iter("style") for name in _STRUCK_RULE.findall(style.text or "")}
    for element in root.xpath(".//*"):
        classes = element.get("class", "")
        is_struck = "line-through" in element.get("style", "") or not struck.isdisjoint(classes.split())
        is_tab_list = element.tag == "nav" and element.xpath(".//*[@role='tab']")
        is_dropped = element.tag in _NEVER_TEXT or element.get("role") in ("navigation", "search", "menu", "menubar")
        is_dropped = is_dropped or element.get("id") in _NEVER_IDS
        if (
            (is_dropped and not is_tab_list)
            or is_struck
            or (_NEVER_CLASSES.search(classes.lower()) and element.tag != "body")
        ):
            element.drop_tree()
    _label_panels(root)
    frames = []
    for element in root.xpath("body//*"):
        if any(is_noise(element) for is_noise in (_is_hidden, _is_banner, _is_control, _is_menu, _is_link_box)):
            element.drop_tree()
        elif _is_frame(element):
            frames.append(element)
    for frame in frames:
        frame.drop_tree()
        frame.tail = None
    return frames


def _label_panels(root: HtmlElement) -> None:
    by_id = {element.get("id"): element for element in root.xpath("//*[@id]")}
    controls = defaultdict(list)
    for control in root.xpath("//*[@aria-controls or @data-toggle or @data-bs-toggle or @data-bs-target]"):
        targets = (
            control.get(name, "").lstrip("#") for name in ("aria-controls", "data-bs-target", "data-target", "href")
        )
        panel = next((by_id[target] for target in targets if target in by_id), None)
        if panel is not None and panel is not control and control not in panel.iterancestors():
            controls[panel].append(control)
    for panel, found in controls.items():
        label, *others = {text for control in found if re.search(r"[^\W\d]{2}", text := text_of(control))} or {""}
        opens_dialog = "modal" in (found[0].get("data-toggle"), found[0].get("data-bs-toggle"))
        is_label = not (others or opens_dialog or _READ_MORE.match(label) or len(label) > 250) and text_of(panel)
        panel.set(LABEL, label if is_label else "")
        for control in found if is_label else ():
            control.drop_tree()


def _is_hidden(element: HtmlElement) -> bool:
    classes = element.get("class", "")
    is_hidden = "hidden" in element.attrib or "display:none" in element.get("style", "").replace(" ", "").lower()
    if not is_hidden and (not _HIDING_CLASS.search(classes) or _SHOWN_WHEN_WIDE.search(classes)):
        return False
    if LABEL in element.attrib or element.get("id", "").startswith("S:"):  # React sends content so, then moves it.
        return False
    parent, before = element.getparent(), element.getprevious()
    is_panel = _PANEL.search(f"{names_of(element)} {names_of(parent)}") or element.get("role") == "region"
    is_opened = before is not None and (is_question(text_of(before)) or "aria-expanded" in before.attrib)
    return not (is_panel or is_opened or (parent is not None and parent.get(LABEL)))


def _is_banner(element: HtmlElement) -> bool:
    if not _BANNER.search(names_of(element)) or element.xpath(".//main|.//h1"):
        return False
    text = text_of(element).lower()
    return bool(
        re.search("cookie|privac", text) and re.search("aceit|accept|acept|concord|agree|entendi|utiliza|usa|use", text)
    ) and not PRICE.search(text)


def _is_control(element: HtmlElement) -> bool:
    is_form_dialog = "modal" in element.get("class", "").split() and element.find(".//form") is not None
    if element.tag == "form" or is_form_dialog:  # Some sites wrap the whole page, or a product and its price, in one.
        text = text_of(element)
        return len(text) < 400 and not PRICE.search(text) and not element.xpath(".//h1|.//table|.//details")
    if element.tag != "button" or next(element.iterancestors(*HEADINGS, "summary", "dt"), None) is not None:
        return False
    text = text_of(element)
    return not (is_question(text) or PRICE.search(text) or is_toggle(element))


def is_toggle(element: HtmlElement) -> bool:
    """A button that opens what follows it."""
    opens = "aria-expanded" in element.attrib or _PANEL.search(names_of(element))
    return bool(opens and element.getnext() is not None and not _READ_MORE.match(text_of(element)))


def _is_menu(element: HtmlElement) -> bool:
    """Nothing but links to other pages. A restaurant's "menu" is not one, nor is a list of services under a heading."""
    if element.tag not in ("ul", "ol", "div", "p", "td", "tr", "aside") or len(element) < 2:
        return False
    links = element.xpath("a[@href]|*/a[@href]|li/ul/li/a[@href]")
    if len(links) < 2 or any(len(text_of(link)) > 100 or link.xpath(".//p|.//h2|.//h3") for link in links):
        return False
    text = text_of(element)
    if sum(map(str.isalnum, text)) > sum(sum(map(str.isalnum, text_of(link))) for link in links):
        return False
    if PRICE.search(text) or re.search(r"\d{4}|@", text):
        return False
    before = element.getprevious()
    is_listed = before is not None and (before.tag in HEADINGS[1:] or text_of(before).endswith((":", "?")))
    is_aside = next(element.iterancestors("aside", "footer"), None) is not None
    return not is_listed or is_aside or all(link.get("href").startswith("#") for link in links)


def _is_link_box(element: HtmlElement) -> bool:
    """A sidebar, or a widget of one, that has only links under its headings, such as "Recent posts"."""
    if element.tag != "aside" and "widget" not in element.get("class", "").split():
        return False
    text = text_of(element)
    if element.find(".//a") is None or PRICE.search(text) or re.search(r"\d{4}|@", text):
        return False
    plain = element.xpath(".//text()[not(ancestor::a or ancestor::h2 or ancestor::h3 or ancestor::h4)]")
    return not any(map(str.isalnum, "".join(plain))) and not element.xpath(".//a[contains(@href, 'wa.me/')]")


def _is_frame(element: HtmlElement) -> bool:
    is_named = element.get("role") in ("banner", "contentinfo") or _FRAME.search(names_of(element))
    if element.tag not in ("header", "footer") and not is_named:
        return False
    for outer in element.iterancestors():
        is_part = outer.tag in (
            "main",
            "article",
            "section",
            "details",
            "blockquote",
            "li",
            "table",
            "header",
            "footer",
        )
        if is_part or (
            re.search(r"\b(?:card|plan|plano|pricing|accordion|faq|item)\b", outer.get("class", ""))
            and outer.tag != "body"
        ):
            return False
    is_footer = element.tag == "footer" or re.search("footer|rodape|contentinfo", names_of(element))
    is_opening = element.xpath(".//h1[not(.//a)]|.//h2") or PRICE.search(text_of(element))
    return bool(is_footer or not is_opening)
