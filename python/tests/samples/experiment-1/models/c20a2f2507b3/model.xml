<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2"><model id="example" timeUnits="min" substanceUnits="mmol" extentUnits="mmol" volumeUnits="litre"><listOfUnitDefinitions><unitDefinition id="min"><listOfUnits><unit kind="second" exponent="1" scale="0" multiplier="60"></unit></listOfUnits></unitDefinition>
<unitDefinition id="per_min"><listOfUnits><unit kind="second" exponent="-1" scale="0" multiplier="60"></unit></listOfUnits></unitDefinition>
<unitDefinition id="mmol"><listOfUnits><unit kind="mole" exponent="1" scale="-3" multiplier="1"></unit></listOfUnits></unitDefinition>
<unitDefinition id="mg"><listOfUnits><unit kind="gram" exponent="1" scale="-3" multiplier="1"></unit></listOfUnits></unitDefinition>
<unitDefinition id="mg_per_l"><listOfUnits><unit kind="gram" exponent="1" scale="-3" multiplier="1"></unit><unit kind="litre" exponent="-1" scale="0" multiplier="1"></unit></listOfUnits></unitDefinition>
<unitDefinition id="mg_per_min"><listOfUnits><unit kind="gram" exponent="1" scale="-3" multiplier="1"></unit><unit kind="second" exponent="-1" scale="0" multiplier="60"></unit></listOfUnits></unitDefinition>
<unitDefinition id="g_per_mol"><listOfUnits><unit kind="gram" exponent="1" scale="0" multiplier="1"></unit><unit kind="mole" exponent="-1" scale="0" multiplier="1"></unit></listOfUnits></unitDefinition>
<unitDefinition id="odd_mol"><listOfUnits><unit kind="mole" exponent="1" scale="0" multiplier="2.5"></unit></listOfUnits></unitDefinition>
</listOfUnitDefinitions><listOfCompartments><compartment id="cell" size="2" spatialDimensions="3" constant="false"></compartment>
</listOfCompartments><listOfSpecies><species id="S" compartment="cell" initialConcentration="5" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"></species>
</listOfSpecies><listOfParameters><parameter id="k" value="0.1" units="per_min" constant="false"></parameter>
<parameter id="half_life" units="min" constant="false"></parameter>
<parameter id="dose" value="0" units="mg" constant="false"></parameter>
<parameter id="unitless" value="3" constant="false"></parameter>
</listOfParameters><listOfRules><assignmentRule variable="half_life"><math xmlns="http://www.w3.org/1998/Math/MathML"><apply><divide/><apply><ln/><cn>2</cn></apply><ci>k</ci></apply></math></assignmentRule>
</listOfRules><listOfReactions><reaction id="loss" reversible="false"><listOfReactants><speciesReference species="S" stoichiometry="1" constant="true"></speciesReference></listOfReactants><kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML"><apply><times/><apply><times/><apply><times/><ci>f</ci><ci>k</ci></apply><ci>S</ci></apply><ci>cell</ci></apply></math><listOfLocalParameters><localParameter id="f" value="1"></localParameter></listOfLocalParameters></kineticLaw></reaction>
</listOfReactions></model></sbml>