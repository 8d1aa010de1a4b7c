"""The companion workflow `traffic`: will a road link be free, slow or congested?"""
