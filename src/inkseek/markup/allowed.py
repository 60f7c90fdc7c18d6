"""The HTML that an author may write."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MATH_TAGS = _words("""
    math annotation menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot
    mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover semantics""")
MATH_ATTRIBUTES = _words("""
    accent accentunder columnalign columnlines columnspacing columnspan depth display displaystyle encoding
    fence form height largeop linebreak linethickness lspace mathbackground mathcolor mathsize mathvariant
    maxsize minsize movablelimits notation rowlines rowspacing rowspan rspace scriptlevel separator stretchy
    symmetric voffset width""")

TAGS = MATH_TAGS | _words("""
    a abbr acronym address aside audio b bdi bdo big blockquote br caption center cite code col colgroup dd
    del details dfn div dl dt em figcaption figure font h1 h2 h3 h4 h5 h6 hr i iframe img input ins kbd li
    mark ol p picture pre q rp rt ruby s samp section small source span strike strong sub summary sup table
    tbody td tfoot th thead time tr track tt u ul var video wbr""")
DROPPED_WITH_CONTENT = _words("script style svg template noembed noframes select title")
WRAPPERS = _words("article body footer header hgroup html label main nav noscript")  # removed, unreported
VOID_TAGS = _words("area base br col embed hr img input link meta param source track wbr")

PLAYER = _words("src controls loop muted preload")
CELL = _words("align valign colspan rowspan scope width")
ATTRIBUTES = {
    "*": _words("id class title lang dir style align aria-label hidden"),
    "a": _words("href name target"),
    "audio": PLAYER,
    "blockquote": _words("cite"),
    "code": _words("data-meta"),
    "col": _words("span width"),
    "details": _words("open"),
    "font": _words("color size"),
    "iframe": _words("src width height"),
    "img": _words("src srcset sizes alt width height"),
    "input": _words("type checked"),
    "li": _words("value"),
    "ol": _words("start reversed type"),
    "source": _words("src srcset sizes type media"),
    "span": _words("data-math-style"),
    "td": CELL,
    "th": CELL,
    "time": _words("datetime"),
    "track": _words("src kind srclang label default"),
    "video": PLAYER | _words("poster width height autoplay playsinline"),
} | dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES)

# Nothing here can load a file or lift an element out of the article.
STYLES = _words("""
    aspect-ratio background-color border border-radius color float font-size font-style font-weight
    list-style-type max-width text-align text-decoration text-indent vertical-align white-space width zoom""")

URL_SCHEMES = _words("http https mailto tel sms ftp ftps magnet irc ircs xmpp geo ed2k weixin data")
INLINE_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp|avif|svg\+xml)[;,]", re.IGNORECASE)

# The theme styles these. Any other class gets a prefix, so that it can match none of the theme's own.
STYLED_CLASSES = re.compile(
    r"language-.+|markdown-alert.*|footnotes|footnote-(?:ref|backref)|align(?:left|right|center)|gallery|tabs"
)
PICTURE_CLASSES = ("light", "dark")  # the colour scheme that it is shown in
THEME_IDS = re.compile(r"recommended|more|ink-.*")
AUTHOR_PREFIX = "user-"
