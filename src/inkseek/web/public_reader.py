"""Reading a collection without a key, as both the site and the API allow."""

from inkseek.app.collection_reader import Reader
from inkseek.errors import Unauthorized
from inkseek.schema.definition import Definition


class PublicReader(Reader):
    @property
    def definition(self) -> Definition:
        """Checked again on the very definition that is read, since a load may swap in a private one."""
        definition = self._app.collections.get(self.name)
        if not definition.settings.public:
            raise Unauthorized(f"{self.name} is private: send a key as 'Authorization: Bearer KEY'")
        return definition
