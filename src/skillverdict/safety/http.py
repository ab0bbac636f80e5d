"""Connections that honour the usual proxy variables."""

from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.util import Url, parse_url


def pool(url: Url, size: int = 1) -> urllib3.PoolManager:
    """Raises ValueError, in words that may hold its password, for a proxy that is no address."""
    proxies = getproxies()
    address = proxies.get(url.scheme or "") or proxies.get("all")
    if not address or proxy_bypass(url.netloc or ""):
        return urllib3.PoolManager(maxsize=size)
    proxy = parse_url(address if "://" in address else f"http://{address}")
    headers = urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
    return urllib3.ProxyManager(proxy.url, proxy_headers=headers, maxsize=size)
