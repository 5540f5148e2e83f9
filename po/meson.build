i18n.gettext('lull')
